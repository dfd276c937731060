"""Training QEP2Seq, the model behind neural wording."""
