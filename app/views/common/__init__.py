"""What several pages share: the page base class, forms, pickers, and flows such as forgetting."""
