"""What the shop knows: its folder is read into a `Shop`, and a `Desk` answers from that."""
