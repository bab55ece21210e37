"""The genre list, and the model that turns the classifiers' votes into tags."""
