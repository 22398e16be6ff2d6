"""The peers, written as a skilled user would."""
