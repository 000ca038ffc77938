"""Stacking: fold models under a softmax layer."""
