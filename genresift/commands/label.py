from genresift.commands.train import label as label
