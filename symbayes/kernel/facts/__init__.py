"""What stated facts say of a joint table."""
