"""Reading: from what an author types to the model and the question that the kernel is given."""
