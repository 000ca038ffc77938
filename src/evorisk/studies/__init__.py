"""What is learned about a table and about a procedure, by running them."""
