"""What the hosts' logs held when a workspace stopped recording, and when it began again."""
