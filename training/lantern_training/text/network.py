"""The encoder, with a head that tags each token of the text for each masked cell."""

import inspect

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import PreTrainedModel

from lantern.errors import LanternError
from lantern.extras.hybrid.extractor import OUTSIDE
from lantern.extras.hybrid.pairing import ECHO, PADDING, ROW
from lantern.extras.hybrid.record import Marks
from lantern_training.pretrained import load_pretrained

_HEAD_WIDTH = 128
_MOST_POSITIONS = 512
_HINT = "Give the Hugging Face name, or the folder, of an encoder like BERT."


class Tagger(nn.Module):
    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.encoder = encoder
        # Words that no example has must stay comparable with those that do.
        self.embeddings.requires_grad_(False)
        takes_segments = "token_type_ids" in inspect.signature(encoder.forward).parameters
        self._has_segments = takes_segments and getattr(encoder.config, "type_vocab_size", 0) > 1
        width = encoder.config.hidden_size
        self.echo = nn.Parameter(torch.randn_like(self.embeddings[0]) * self.embeddings.std())
        self.token = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Dropout(0.1))
        self.key = nn.Linear(width, 3 * _HEAD_WIDTH)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _HEAD_WIDTH))
        self.prior = nn.Linear(width, 3)
        with torch.no_grad():
            self.prior.bias[OUTSIDE] = 3.0

    @property
    def embeddings(self) -> Tensor:
        return next(self.encoder.get_input_embeddings().parameters())

    @property
    def positions(self) -> int:
        """RoBERTa counts two that it cannot use."""
        return min(int(self.encoder.config.max_position_embeddings), _MOST_POSITIONS) - 2

    def forward(self, ids: Tensor, parts: Tensor, cells: Tensor) -> Tensor:
        """Scores by pair, masked cell, position and tag."""
        words = self.encoder.get_input_embeddings()(ids) + (parts == ECHO)[..., None] * self.echo
        segments = {"token_type_ids": (parts == ROW).long()} if self._has_segments else {}
        # As a bias with all four axes, which the library uses as it is and so traces well.
        hidden = (parts == PADDING)[:, None, None, :] * -1e4
        encoded = self.encoder(inputs_embeds=words, attention_mask=hidden, **segments)
        states = encoded.last_hidden_state
        tokens = self.token(states)
        keys = self.key(tokens).reshape(ids.shape[0], -1, _HEAD_WIDTH)
        matches = self.query(cells @ states) @ keys.transpose(1, 2)
        by_tag = matches.reshape(ids.shape[0], cells.shape[1], -1, 3)
        scores: Tensor = by_tag + self.prior(tokens)[:, None]
        return scores


def load(source: str) -> tuple[Tagger, Tokenizer, Marks]:
    words, encoder = load_pretrained(source, "AutoModel", hint=_HINT, attn_implementation="eager")
    marks = words.cls_token_id, words.sep_token_id, words.mask_token_id, words.pad_token_id
    if None in marks or not words.is_fast or encoder.config.is_encoder_decoder:
        raise LanternError(f'"{source}" is not an encoder with a mask token', hint=_HINT)
    return Tagger(encoder), words.backend_tokenizer, Marks(*marks)
