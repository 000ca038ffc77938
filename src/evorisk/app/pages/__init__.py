"""The screens, in the order in which a user meets them."""
