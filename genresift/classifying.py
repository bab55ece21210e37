from genresift.datasets.batches import classify as classify
