"""QEP2Seq: an LSTM encoder, and an LSTM decoder with additive attention.

Beyond the paper, the variant's vector is added to each phrase's, and both sides are told which
phrase they are at. That lets the model word acts that it has never seen as a whole.
"""

import torch
from torch import Tensor, nn

from lantern.extras.neural.lexicon import BREAK, DECODER, ENCODER, PAD, START, Lexicon
from lantern.extras.neural.search import WIDTH
from lantern_training.export import to_onnx
from lantern_training.wording.config import Config

_ATTENTION_SIZE = 32


class Network(nn.Module):
    def __init__(self, lexicon: Lexicon, vectors: Tensor, config: Config) -> None:
        """`vectors` has the starting value of each output word's embedding."""
        super().__init__()
        cells, places = config.cells, lexicon.record.most_phrases + 1
        word_size = vectors.shape[1]
        phrase_size = word_size if config.share_weights else config.embedding.size
        self.phrases = nn.Embedding(lexicon.input_size, phrase_size)
        self.words = nn.Embedding(len(vectors), word_size, _weight=vectors)
        self.encoder = nn.LSTM(phrase_size, cells, batch_first=True)
        self.decoder = (
            self.encoder if config.share_weights else nn.LSTM(word_size, cells, batch_first=True)
        )
        self.key = nn.Linear(cells, _ATTENTION_SIZE)
        self.query = nn.Linear(cells, _ATTENTION_SIZE, bias=False)
        self.key_places = nn.Embedding(places, _ATTENTION_SIZE)
        self.query_places = nn.Embedding(places, _ATTENTION_SIZE)
        self.relevance = nn.Linear(_ATTENTION_SIZE, 1, bias=False)
        self.blend = nn.Linear(2 * cells, cells)
        self.output = nn.Linear(cells, len(lexicon.words))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Logits for each token of the target, given the true ones before it (teacher forcing)."""
        memory, keys, hidden = self.encode(source)
        before = nn.functional.pad(target[:, :-1], (1, 0), value=START)
        state = hidden[None].contiguous(), torch.zeros_like(hidden[None])
        states, _ = self.decoder(self.words(before), state)
        return self.predict(states, (before == BREAK).cumsum(1), source, memory, keys)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The encoder's states, their keys for attention, and the decoder's first state."""
        vectors = self.phrases(source)
        memory, _ = self.encoder(vectors + vectors[:, :1])
        places = torch.ones_like(source).cumsum(1) - 1
        return memory, self.key(memory) + self.key_places(places), memory[:, 0]

    def predict(
        self, states: Tensor, places: Tensor, source: Tensor, memory: Tensor, keys: Tensor
    ) -> Tensor:
        queries = self.query(states) + self.query_places(places)
        scores = self.relevance(torch.tanh(queries[:, :, None] + keys[:, None]))[..., 0]
        weights = scores.masked_fill(source[:, None] == PAD, -1e9).softmax(-1)
        logits: Tensor = self.output(
            torch.tanh(self.blend(torch.cat([states, weights @ memory], -1)))
        )
        return logits


class _Encoder(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.network.encode(source)


class _Step(nn.Module):
    """One step of the decoder, spelled out: ONNX Runtime's LSTM is slow to start for one token."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        lstm = dict(network.decoder.named_parameters())
        self.gates = nn.Linear(network.words.embedding_dim + network.decoder.hidden_size, 1)
        self.gates.weight = nn.Parameter(torch.cat([lstm["weight_ih_l0"], lstm["weight_hh_l0"]], 1))
        self.gates.bias = nn.Parameter(lstm["bias_ih_l0"] + lstm["bias_hh_l0"])

    def forward(
        self,
        token: Tensor,
        place: Tensor,
        hidden: Tensor,
        cell: Tensor,
        source: Tensor,
        memory: Tensor,
        keys: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        gates = self.gates(torch.cat([self.network.words(token), hidden], 1))
        let_in, forget, fresh, let_out = gates.split(self.network.decoder.hidden_size, 1)
        cell = forget.sigmoid() * cell + let_in.sigmoid() * fresh.tanh()
        hidden = let_out.sigmoid() * cell.tanh()
        logits = self.network.predict(hidden[:, None], place[:, None], source, memory, keys)
        scores, tokens = logits[:, 0].log_softmax(-1).topk(WIDTH)
        return scores, tokens, hidden, cell


def graphs(network: Network) -> dict[str, bytes]:
    """The encoder and the decoder's step, as `search` runs them."""
    source = torch.ones(2, 3, dtype=torch.long)
    memory, keys, hidden = network.cpu().encode(source)
    by_row = {"token": source[:, 0], "place": source[:, 1], "hidden": hidden, "cell": -hidden}
    by_phrase = {"source": source, "memory": memory, "keys": keys}
    axes = {it: ["row"] for it in by_row} | {it: ["row", "phrase"] for it in by_phrase}
    return {
        ENCODER: to_onnx(
            _Encoder(network),
            {"source": source},
            ["memory", "keys", "hidden"],
            {"source": axes["source"]},
        ),
        DECODER: to_onnx(
            _Step(network),
            by_row | by_phrase,
            ["scores", "tokens", "next_hidden", "next_cell"],
            axes,
        ),
    }
