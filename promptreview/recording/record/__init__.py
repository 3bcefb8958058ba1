"""Recording a builder's calls as prompt fixtures, while the product runs."""
