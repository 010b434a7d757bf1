"""Replies that share batches, or guess, have the bits of those that do neither."""

import os
import re
import threading
import time

import numpy as np
import pytest
from common_tools import fails
from gi.repository import GGML, Gio
from model_families import make_model, save
from reply_tools import describe, gather
from tiny_models import Script, random_tokens, write_adapter, write_llama

FAMILIES = ["llama", "gemma3-options", "qwen35", "lfm2", "qwen3-moe", "nemotron-moe", "phi3-long"]
PASSAGE = random_tokens(60)

pytestmark = pytest.mark.kernels


@pytest.fixture(scope="module", params=FAMILIES)
def model(request, tmp_path_factory):
    return GGML.LanguageModel.load(save(make_model(request.param), tmp_path_factory.mktemp("m")))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="module")
def llama(folder):
    return GGML.LanguageModel.load(folder)


def settings(seed, count=40):
    bias = dict.fromkeys(range(256, 261), -np.inf)
    return {"seed": seed, "max_tokens": count, "log_probabilities": True, "logit_bias": bias}


def alone(model, prompt, **options):
    return describe(GGML.Session(model, speculate=False).generate_from_tokens(prompt, **options))


def test_sessions_that_join_and_leave(model):
    jobs = [(random_tokens(5 + 9 * i, i), settings(i, 60 - 7 * i)) for i in range(6)]
    replies = gather(GGML.Session(model).generate_from_tokens_async(p, **o) for p, o in jobs)
    assert [describe(reply) for reply in replies] == [alone(model, p, **o) for p, o in jobs]


def test_replies_that_drop_turns_and_are_continued(model):
    history = [
        {"role": role, "content": f"Line {i}, and again line {i}."}
        for i in range(3)
        for role in ("user", "assistant")
    ]
    measuring = GGML.Session(model)
    measuring.set_messages(history)
    length = measuring.send("?", max_tokens=0).n_prompt_tokens + 20

    def start(speculate):
        session = GGML.Session(
            model, context_length=length, drop_old_turns=True, speculate=speculate
        )
        session.set_messages(history)
        return session

    sessions = [start(True) for _ in range(3)]
    sent = gather(s.send_async("?" * (i + 1), **settings(i)) for i, s in enumerate(sessions))
    continued = gather(s.respond_async(**settings(i, 20)) for i, s in enumerate(sessions))
    for i in range(3):
        session = start(False)
        assert sent[i].n_dropped_turns > 0
        assert describe(sent[i]) == describe(session.send("?" * (i + 1), **settings(i)))
        assert describe(continued[i]) == describe(session.respond(**settings(i, 20)))


def test_a_real_quantized_model(hub_model):
    folder = hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    model = GGML.ModelLoader(folder, weight_type=GGML.DataType.Q4_0).load_language_model()
    prompt = "one two three four five six seven eight nine ten, " * 2 + "one"
    jobs = [{"seed": i, "max_tokens": 16 + i, "log_probabilities": True} for i in range(3)]
    jobs[0] |= {"greedy": True, "repetition_penalty": 1}

    expected = [describe(GGML.Session(model, speculate=False).generate(prompt, **o)) for o in jobs]
    guessed = GGML.Session(model).generate(prompt, **jobs[0])
    assert guessed.n_guessed_tokens > 0
    assert describe(guessed) == expected[0]
    shared = gather(GGML.Session(model).generate_async(prompt, **o) for o in jobs)
    assert [describe(reply) for reply in shared] == expected


def test_they_share_batches(llama, capfd, monkeypatch):
    monkeypatch.setenv("GGML_GOBJECT_DEBUG", "plan")
    stop, chunks = Gio.Cancellable(), [0, 0, 0]
    options = settings(0, 30000) | {"allow_repetition": True, "cancellable": stop}

    def count(session, text, index):
        chunks[index] += 1
        if min(chunks) == 300:
            stop.cancel()

    sessions = [GGML.Session(llama, speculate=False) for _ in chunks]
    for index, session in enumerate(sessions):
        session.connect("chunk", count, index)
    gather(session.generate_from_tokens_async([1], **options) for session in sessions)
    plans = capfd.readouterr().err.split("nodes:")
    assert max(len(re.findall(r"\d  attention ", plan)) for plan in plans) == 2 * len(sessions)


def test_more_sessions_than_a_batch_holds_with_other_settings(llama, tmp_path):
    adapter = GGML.Adapter.load(llama, write_adapter(tmp_path))

    def start(i):
        session = GGML.Session(llama, priority=100 * (i % 7 == 0), speculate=i % 2 == 0)
        if i % 5 == 0:
            session.add_adapter(adapter)
        return session

    replies = gather(start(i).generate_from_tokens_async([i], **settings(i)) for i in range(40))
    for i, reply in enumerate(replies):
        assert describe(reply) == describe(start(i).generate_from_tokens([i], **settings(i)))


def test_blocking_calls_on_threads_and_one_that_dawdles(llama):
    replies = {}

    def talk(i):
        session = GGML.Session(llama)
        if i == 0:
            session.connect("chunk", lambda *_: time.sleep(0.01))
        replies[i] = describe(session.generate_from_tokens([i], **settings(i)))

    threads = [threading.Thread(target=talk, args=[i]) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert replies == {i: alone(llama, [i], **settings(i)) for i in range(4)}


def test_stopping_some_disturbs_no_other(model):
    sessions, stops = [GGML.Session(model) for _ in range(5)], [Gio.Cancellable() for _ in range(5)]
    for i in (1, 3):
        sessions[i].connect("chunk", lambda _, text, stop: stop.cancel(), stops[i])
    options = [settings(i, 400 if i % 2 else 60) for i in range(5)]
    replies = gather(
        sessions[i].generate_from_tokens_async([i], cancellable=stops[i], **options[i])
        for i in range(5)
    )
    for i in (0, 2, 4):
        assert describe(replies[i]) == alone(model, [i], **options[i])
    for i in (1, 3):
        again = sessions[i].generate_from_tokens([i], **settings(i))
        assert describe(again) == alone(model, [i], **settings(i))


def test_a_child_of_fork_does_not_wait_for_its_parents_sessions(llama):
    expected, stop = alone(llama, [1], **settings(1)), Gio.Cancellable()
    started = threading.Semaphore(0)

    def talk():
        session = GGML.Session(llama)
        session.connect("progress", lambda *_: started.release())
        with fails(Gio.IOErrorEnum.CANCELLED):
            endless = settings(0, 30000) | {"allow_repetition": True}
            session.generate_from_tokens([0], cancellable=stop, **endless)

    threads = [threading.Thread(target=talk) for _ in range(2)]
    for thread in threads:
        thread.start()
        started.acquire()
    if (child := os.fork()) == 0:
        os._exit(alone(llama, [1], **settings(1)) != expected)
    stop.cancel()
    for thread in threads:
        thread.join()
    assert os.waitpid(child, 0)[1] == 0


def corrected(passage):
    return [*passage[:17], 1, *passage[18:31], 2, 3, *passage[31:50], *passage[53:]]


def test_guesses_change_no_logits_now_or_later(model):
    """The second reply goes back into the first, further than a ring reaches."""
    first = corrected(PASSAGE) * 5
    turns = [
        (PASSAGE, first),
        (PASSAGE + first[:25], PASSAGE[:30]),
        (PASSAGE + first[:25] + PASSAGE[:45], [9]),
    ]
    seen = {}
    for speculate in (True, False):
        session = GGML.Session(model, speculate=speculate)
        for prompt, tokens in turns:
            script = Script(tokens)
            reply = session.generate_from_tokens(prompt, sampler=script, allow_repetition=True)
            assert (reply.n_guessed_tokens > 0) == (speculate and len(tokens) > 1)
            cached = reply.n_reused_tokens, session.props.n_cached_tokens
            seen.setdefault(speculate, []).append((np.array(script.logits).tobytes(), cached))
    assert seen[True] == seen[False]


@pytest.mark.parametrize("count", range(8, 26, 3))
def test_limits_hold_among_guesses(llama, count):
    reply = GGML.Session(llama).generate_from_tokens(
        PASSAGE, sampler=Script(PASSAGE), max_tokens=count
    )
    assert list(reply.tokens) == PASSAGE[:count]

    session = GGML.Session(llama, context_length=len(PASSAGE) + count)
    reply = session.generate_from_tokens(PASSAGE, sampler=Script(PASSAGE))
    assert list(reply.tokens) == PASSAGE[: count + 1]
    assert reply.finish_reason == GGML.FinishReason.CONTEXT_FULL


def test_guesses_under_a_schema(model):
    """The first guesses are right, as it is up to the clock whether any follow wrong ones."""
    item = {"enum": ["0123456789 and a name", "0123456789 b", "0123456789 and another"]}
    schema = {"type": "array", "items": item, "minItems": 6, "maxItems": 6}
    replies = [
        GGML.Session(model, speculate=speculate).generate(
            '"0123456789 ', json_schema=schema, seed=3, log_probabilities=logs
        )
        for logs in (False, True)
        for speculate in (False, True)
    ]
    assert len(replies[0].value) == 6
    assert replies[3].n_guessed_tokens > 0
    assert describe(replies[0]) == describe(replies[1])
    assert describe(replies[2]) == describe(replies[3])


def test_guessing_stops_when_it_fails(llama, capfd, monkeypatch):
    """Each pair of tokens comes again and again, but never with the same successor."""
    tokens = [token for i in range(100) for token in (250, 251, 252, i)]
    session = GGML.Session(llama)
    session.generate_from_tokens(tokens[:200], max_tokens=2)
    monkeypatch.setenv("GGML_GOBJECT_DEBUG", "plan")
    session.generate_from_tokens(tokens[:200], sampler=Script(tokens[200:]))
    assert 1 <= capfd.readouterr().err.count("nodes:") <= 3, "It made plans for long guesses"


def test_a_draft_model(model):
    options = {"greedy": True, "max_tokens": 30, "log_probabilities": True}
    options |= {"logit_bias": settings(0)["logit_bias"], "repetition_penalty": 1}
    reply = GGML.Session(model, draft_model=model).generate_from_tokens(PASSAGE, **options)
    assert describe(reply) == alone(model, PASSAGE, **options)
    assert reply.n_guessed_tokens > 0


def test_a_draft_that_is_always_wrong(model, llama):
    reply = GGML.Session(model, draft_model=llama).generate_from_tokens(PASSAGE, **settings(0))
    assert describe(reply) == alone(model, PASSAGE, **settings(0))


def test_drafts_that_cannot_serve(llama, folder, hub_model):
    other = GGML.LanguageModel.load(hub_model("HuggingFaceTB/SmolLM2-135M-Instruct"))
    session = GGML.Session(llama, draft_model=other)
    with fails(GGML.Error.INVALID_ARGUMENT, "another vocabulary"):
        session.send("Hello")
    other.release()
    with fails(GGML.Error.INVALID_OBJECT, "draft model was released"):
        session.send("Hello")
    session.props.draft_model = None
    assert session.send("Hello", choices=["Hi"]).text == "Hi"


def test_a_plan_that_the_app_watches_computes_every_token(llama):
    session, seen = GGML.Session(llama), []
    plan = session.prepare_plan(1)
    plan.observe("logits")
    plan.connect("node-computed", lambda *_: seen.append(1))
    session.generate_from_tokens(PASSAGE, sampler=Script(PASSAGE))
    assert len(seen) == len(PASSAGE)
