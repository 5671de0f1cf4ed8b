"""General widgets in the window's style. They know nothing about memory."""
