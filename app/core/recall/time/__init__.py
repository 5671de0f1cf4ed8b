"""Time phrases in questions, such as 上周 and "three days ago"."""
