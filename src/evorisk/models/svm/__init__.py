"""Support vector machines: exact, and one that stores no row."""
