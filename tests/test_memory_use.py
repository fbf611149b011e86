import json
import shutil
import subprocess
import sys

import pytest
import torch
from transformers import RobertaConfig, RobertaModel

from meicore.meira.config import Config
from meicore.meira.download import encoder_folder
from meicore.meira.familiar import fingerprint
from meicore.meira.network import Network
from meicore.meira.referee import Referee
from meicore.meira.weights import save_weights
from meicore.model import no_progress

pytest.importorskip("resource")

PROGRAM = """
import json, resource, sys, meicore
tagger = meicore.load(sys.argv[1], encoder=sys.argv[2])
for words in (20_000, 200_000):
    result = tagger.tag("Ada ran. She hid. " * (words // 4), ["Ada"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps({"untagged_tail": len(result.text) - result.mentions[-1].end, "peak": peak}))
"""


def test_ten_times_the_words_take_about_the_same_memory(tmp_path):
    """The real code, on a narrow untrained network: the shipped one takes minutes over so many words."""
    torch.manual_seed(0)
    config = Config(encoder_width=32, frozen_layers=0, tapped_layers=(1,), mention_width=32)
    shape = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 128, "num_hidden_layers": 1}
    RobertaModel(RobertaConfig(max_position_embeddings=514, **shape)).save_pretrained(tmp_path / "encoder")
    shutil.copy(encoder_folder(config.encoder, None, no_progress) / "tokenizer.json", tmp_path / "encoder")
    network = Network(config)
    network.proposer.length.data -= 10
    save_weights(tmp_path / "weights", config, network, Referee(), fingerprint([]))

    command = [sys.executable, "-c", PROGRAM, tmp_path / "weights", tmp_path / "encoder"]
    short, long = map(json.loads, subprocess.run(command, capture_output=True, check=True).stdout.splitlines())

    assert short["untagged_tail"] == long["untagged_tail"] == len(" ran. She hid. ")
    assert long["peak"] < 1.3 * short["peak"]
