"""PyTorch modules. They receive tensors only, and know nothing of Docs or label names."""
