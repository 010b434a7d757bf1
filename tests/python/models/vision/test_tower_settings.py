"""Each setting of a model that sees, and of its processor, is obeyed or refused by name."""

import copy
import dataclasses
import json
import shutil

import numpy as np
import pytest
from field_changes import attempt, vary
from gi.repository import GGML
from model_families import torch, transformers
from tiny_models import write_json
from vision_families import make_pictures

pytest_plugins = ["vision_families"]

CONFIG, PROCESSOR = "config.json", "preprocessor_config.json"
GENERAL = {field.name for field in dataclasses.fields(transformers.PreTrainedConfig)}
SECTIONS = {"rope_type": "default", "rope_theta": 50.0, "mrope_section": [2, 9, 5]}
YARN = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 16}

# Where a field's type does not tell useful values.
VALUES = {
    "hidden_act": ["relu"],
    "hidden_activation": ["relu"],
    "rope_parameters": [SECTIONS, SECTIONS | YARN, {"rope_type": "axial", "rope_theta": 3.0}],
    "deepstack_visual_indexes": [[1, 0]],
    "layer_norm_eps": [0.5],
    "rms_norm_eps": [0.5],
    "max_position_embeddings": [1024],
}
STEPS = ["resize", "rescale", "normalize", "pad", "center_crop"]
PROCESSOR_VALUES = {f"do_{step}": [True, False] for step in STEPS}
PROCESSOR_VALUES |= {"image_mean": [[0.1, 0.9, 0.2]], "image_std": [[2, 1, 3]], "resample": [2]}


def list_changes(oracle, sections):
    """The file, the field, its new value, and what the file then holds."""
    saved = json.loads((oracle.folder / CONFIG).read_text())
    for section in sections:
        config = getattr(oracle.model.config, section) if section else oracle.model.config
        part = saved[section] if section else saved
        for field in dataclasses.fields(config):
            name = field.name
            if name in GENERAL or name.endswith("_config"):
                continue
            for value in VALUES.get(name) or vary(part.get(name), field.type):
                changed = part | {name: value}
                yield CONFIG, name, value, saved | ({section: changed} if section else changed)

    saved = json.loads((oracle.folder / PROCESSOR).read_text())
    for name in sorted(saved.keys() | PROCESSOR_VALUES.keys()):
        for value in PROCESSOR_VALUES.get(name) or vary(saved[name], "int"):
            if value != saved.get(name):
                yield PROCESSOR, name, value, saved | {name: value}


@torch.no_grad()
def ask_transformers(oracle, folder, file, picture):
    """The prompt's length and the log probabilities after it; None if the settings do not fit."""
    oracle = dataclasses.replace(oracle, processor=copy.copy(oracle.processor))
    try:
        if file == PROCESSOR:
            images = oracle.processor.image_processor
            oracle.processor.image_processor = images.from_json_file(folder / file)
        else:
            weights = oracle.model.state_dict()
            with transformers.initialization.no_init_weights():
                oracle.model = transformers.AutoModelForImageTextToText.from_config(
                    transformers.AutoConfig.from_pretrained(folder), attn_implementation="eager"
                ).eval()
            oracle.model.load_state_dict(weights)
        inputs = oracle.prepare_chat([("What?", [picture])])
        return inputs["input_ids"].shape[1], oracle.generate(inputs, 1)[1][0]
    except Exception:
        return None


def ask_us(folder, picture):
    loader = GGML.ModelLoader(folder, n_threads=1, context_length=256)
    with loader.load_language_model() as model, GGML.Session(model) as session:
        options = {"max_tokens": 1, "temperature": 0, "n_top_tokens": 10, "log_probabilities": True}
        reply = session.send("What?", images=[picture], **options)
    return reply.n_prompt_tokens, reply.top_tokens[0]


def agree(ours, expected):
    errors = np.array(list(ours[1].values())) - expected[1][list(ours[1])]
    return ours[0] == expected[0] and np.abs(errors).max() < 0.03


# test_model_settings.py has the text models of the others.
@pytest.mark.parametrize(
    ("family", "texts"),
    [(family, ["text_config"]) for family in ("smolvlm", "qwen3-vl", "qwen3-vl-moe")]
    + [("gemma3", []), ("gemma4", [])],
)
def test_each_field(family, texts, seeing, tmp_path):
    oracle = seeing(family)
    folder, picture = shutil.copytree(oracle.folder, tmp_path / "model"), make_pictures(oracle)[0]
    original, faults, n_effective = ask_us(folder, picture), [], 0
    sections = texts if family.endswith("moe") else ["", "vision_config", *texts]

    for file, field, value, contents in list_changes(oracle, sections):
        write_json(folder / file, contents)
        ours, refusal = attempt(lambda: ask_us(folder, picture))
        is_named = refusal is not None and field in refusal
        expected = None if is_named else ask_transformers(oracle, folder, file, picture)
        shutil.copy(oracle.folder / file, folder)
        if expected is None:
            continue
        if refusal or not agree(ours, expected):
            faults.append((field, value, refusal or "wrong"))
        n_effective += not agree(original, expected)

    assert not faults
    assert n_effective >= 3
