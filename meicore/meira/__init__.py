"""The MEIRa models: an encoder and mention proposal that read a story, and linkers that match it to a cast."""
