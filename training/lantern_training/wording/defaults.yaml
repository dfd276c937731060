# The settings that the shipped model was trained with. `lantern train --config FILE` overrides any.

random_queries: 2000      # Made from the database's tables and values; planned, never run.
grammars: []              # Files like grammar.yaml. Their wordings come before the built-in ones.
paraphraser: ""           # A Hugging Face model, by name or folder, that suggests more wordings.
paraphraser_samples: 6    # For each phrase.
variants: 12              # Wordings of one act.

cells: 256
share_weights: false      # One LSTM for both the encoder and the decoder.
embedding:                # The decoder's.
  kind: random            # random; self: learned from the wordings; file; encoder.
  source: ""              # A Word2Vec or GloVe file, or a Hugging Face encoder such as BERT.
  size: 96                # Of the encoder's vectors, and of the decoder's if random or self.

batch_size: 32
batches: 200              # In an epoch.
schedule:
  epochs: 8
  learning_rate: 0.004
  patience: 3
  min_gain: 0.0001
