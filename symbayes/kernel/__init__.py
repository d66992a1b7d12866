"""All that is trusted once a problem has been read. It imports nothing else of symbayes."""
