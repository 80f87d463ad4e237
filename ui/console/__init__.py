"""The page that staff use: its layout, its sockets and its files."""
