"""What an operator does: back up, restore, prune, verify and erase."""
