"""From a file to its outline, in a process of its own."""
