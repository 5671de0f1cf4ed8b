"""What holds for a whole session, across its packs: their order, its title and its star."""
