"""Adapters that change a vision tower, against PEFT."""

import copy
import dataclasses

import pytest
from common_tools import fails
from gi.repository import GGML
from model_families import torch
from vision_families import IDEFICS, compare, make_pictures

peft = pytest.importorskip("peft")
pytest_plugins = ["vision_families"]


def train(oracle, folder, kinds=("Linear",)):
    model = copy.deepcopy(oracle.model)
    names = [
        name
        for name, module in model.named_modules()
        if type(module).__name__ in kinds and "audio" not in name and name != "lm_head"
    ]
    adapted = peft.get_peft_model(model, peft.LoraConfig(r=2, lora_alpha=3, target_modules=names))
    generator = torch.Generator().manual_seed(0)
    for name, parameter in adapted.named_parameters():
        if "lora_" in name:
            parameter.data = torch.randn(parameter.shape, generator=generator) / 12
    adapted.save_pretrained(folder)
    return dataclasses.replace(oracle, model=adapted.eval().get_base_model())


@pytest.mark.parametrize("converts", [False, True], ids=["folder", "gguf"])
@pytest.mark.parametrize("family", ["smolvlm", "qwen3-vl", "gemma3", "gemma4", "gemma4-unified"])
def test_an_adapter_changes_what_was_seen_before(family, converts, seeing, tmp_path):
    oracle = seeing(family)
    path, turns = oracle.folder, [("What?", make_pictures(oracle)[:1])]
    if converts:
        GGML.ModelConverter(path).save(path := tmp_path / "tiny.gguf")
    adapted = train(oracle, tmp_path / "adapter")

    with GGML.LanguageModel.load(path) as model, GGML.Session(model) as session:
        session.send("What?", images=turns[0][1], max_tokens=1)
        session.set_messages([])
        session.add_adapter(GGML.Adapter.load(model, tmp_path / "adapter"))
        compare(session, adapted, turns, 0.02 if oracle.kind is IDEFICS else 2e-3, 1)


def test_a_change_that_cannot_be_made_is_refused(seeing, tmp_path):
    train(seeing("qwen35"), tmp_path, ("Embedding",))
    with fails(GGML.Error.UNSUPPORTED, "visual.pos_embed"):
        GGML.Adapter.load(GGML.LanguageModel.load(seeing("qwen35").folder), tmp_path)
