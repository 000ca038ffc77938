"""What all searches share: the generation loop, selection, seeds and threads."""
