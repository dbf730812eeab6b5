"""The experiments of Nakashole (2018), on any corpus. docs/paper.md reports them."""
