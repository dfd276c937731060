"""QEP2Seq: the rule narrator's sentences in other words, from a trained model."""
