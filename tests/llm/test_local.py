"""Local models, tried on tiny ones of random weights."""

import copy
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers
from support import SMALL_MODEL, rated

from ironylab.errors import StudyError
from ironylab.files.project import RECORDED
from ironylab.llm import hub, local, provider, weights
from ironylab.llm.decoding import render
from ironylab.llm.engine import Engine
from ironylab.llm.log import ResponseLog
from ironylab.llm.prompts import forced_json, load_prompts, plan_calls
from ironylab.llm.query import live_settings

SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 40}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2}
NO_SPECIAL_TOKENS = dict.fromkeys(["bos_token_id", "eos_token_id", "pad_token_id"])
ASKED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Is it irony?"}]
TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}"


def tiny(kind, **options):
    torch.manual_seed(0)
    options = SIZES | ({} if kind == "mamba" else HEADS) | NO_SPECIAL_TOKENS | options
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.2, **options)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(
        SMALL_MODEL, revision=hub.REVISIONS[SMALL_MODEL]
    )


def calls_for(design, items, model):
    prompts = load_prompts(design, ["json", "logprobs"], "en")
    return plan_calls(design, items, model, prompts, live_settings(model, "", {"temperature": 0.0}))


def test_every_recording_came_from_the_pinned_revision():
    for name, revision in hub.REVISIONS.items():
        entries = ResponseLog(RECORDED, f"local/{name}").answers.values()
        assert {entry["model_version"] for entry in entries} <= {f"{name}@{revision}"}


def test_a_folder_is_a_model_and_new_weights_are_asked_anew(design, items, tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path / "tiny")
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path / "tiny")
    calls = calls_for(design, items[:1], f"local/{tmp_path}/tiny")[:1]
    assert rated(design, calls, tmp_path)["rating"].between(0, 1).all()
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path / "tiny")
    calls = calls_for(design, items[:1], f"local/{tmp_path}/tiny")[:1]
    assert set(rated(design, calls, tmp_path, live=False)["missing_reason"]) == {"not asked"}


def test_a_model_answers_in_the_order_of_the_prompts_keys(design, items, tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path / "tiny")
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path / "tiny")
    prompts = load_prompts(design, ["json"], "en", "data/stimuli/confirmation/irony_last.txt")
    [call] = plan_calls(design, items[:1], f"local/{tmp_path}/tiny", prompts, {})
    reply = provider.send(call.request, 60)["choices"][0]["message"]["content"]
    keys = [task.key for task in design.tasks.values()]
    assert list(json.loads(reply)) == [*keys[1:], "p_irony"]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", None, "config.json"),
        ("config.json", '{"model_type": "yet_to_come"}', "model type `yet_to_come`"),
        ("model.safetensors", None, "no file named model.safetensors"),
        ("model.safetensors", "cut short", "deserializing header"),
    ],
)
def test_a_model_that_cannot_be_loaded_says_why(design, items, tmp_path, file, content, cause):
    tiny("llama").save_pretrained(folder := tmp_path / "broken")
    (folder / file).write_text(content) if content else (folder / file).unlink()
    with pytest.raises(StudyError, match=f"Cannot load the local model.*{cause}"):
        rated(design, calls_for(design, items[:1], f"local/{folder}"), tmp_path)


def test_a_failed_download_gives_the_root_of_its_error(monkeypatch):
    def refuse(*_, **__):
        raise OSError("We couldn't connect.\nCheck your connection.") from OSError("404 Not Found")

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", refuse)
    with pytest.raises(StudyError, match=r"couldn't connect \(404 Not Found\)\.$"):
        local.load("some/model")


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(StudyError, match="no such folder"):
        local.load(str(tmp_path / "mistyped"))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
@pytest.mark.parametrize("portable", [False, True])
def test_narrow_weights_lose_nothing_to_64_bit_arithmetic(monkeypatch, dtype, portable):
    kernel = weights.PORTABLE if portable else weights.kernel_for(dtype)
    monkeypatch.setattr(weights, "kernel_for", lambda _: kernel._replace(block=1000))
    torch.manual_seed(0)
    model, x = torch.nn.Sequential(torch.nn.Linear(64, 50, dtype=dtype)), torch.randn(1, 7, 64)
    exact = copy.deepcopy(model).double()
    with torch.no_grad():
        weights.prepare(model)
        assert (model(x) - exact(x.double())).abs().max() < 1e-5
        assert (model[0].weight - exact[0].weight).abs().max() < 1e-7


@pytest.mark.parametrize(
    ("kind", "options", "shares"),
    [
        ("llama", {}, True),
        ("granite", {"attention_multiplier": 0.1, "embedding_multiplier": 12.0}, True),
        ("smollm3", {"no_rope_layer_interval": 2, "tie_word_embeddings": True}, True),
        ("mistral", {"sliding_window": 20}, True),
        ("mamba", {}, False),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
    ],
)
def test_conversations_that_branch_and_go_back_get_the_scores_of_a_plain_pass(
    tmp_path, kind, options, shares
):
    tiny(kind, **options).bfloat16().save_pretrained(tmp_path)
    load = transformers.AutoModelForCausalLM.from_pretrained
    plain, engine = load(tmp_path, dtype="float32"), Engine(load(tmp_path, dtype="auto"))
    stem = torch.randint(40, [60]).tolist()
    assert engine.shares == shares

    def worst_gap(seed):
        rng, gaps = random.Random(seed), []
        with engine.conversation() as memory, torch.no_grad():
            for _ in range(12 if shares else 1):
                tokens = stem[: rng.choice([5, 30, 60])] + rng.choices(range(3), k=rng.randrange(4))
                expected = plain(torch.tensor([tokens])).logits[0, -2:].log_softmax(-1)
                gaps.append((engine.log_probabilities(memory, tokens, 2) - expected).abs().max())
        return max(gaps)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(worst_gap, range(8))) < 1e-4


def test_a_prefix_that_conversations_share_is_read_once():
    engine, read = Engine(tiny("llama")), []
    engine.model.register_forward_pre_hook(lambda _, given: read.append(given[0].numel()))
    story = torch.randint(40, [100]).tolist()

    def put(question):
        with engine.conversation() as memory:
            engine.log_probabilities(memory, story + [question] * 10)

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(put, range(5)))
    assert sum(read) == 100 + 5 * 10


@pytest.mark.parametrize(
    ("template", "thinking", "expected"),
    [
        (TURNS, False, "[system]Be brief.[user]Is it irony?"),
        (
            "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURNS,
            False,
            "[user]Be brief.\n\nIs it irony?",
        ),
        (
            TURNS.replace("in messages", "in messages if m.role != 'system'"),
            False,
            "[user]Be brief.\n\nIs it irony?",
        ),
        ("{{ strftime_now('%d %B %Y') }}", False, "01 January 2026"),
        ("{{ enable_thinking | default(true) }} {{ thinking }}", False, "False False"),
        ("{{ enable_thinking }} {{ thinking }}", True, "True True"),
        ("<think>", False, "<think>\n</think>\n\n"),
        ("<think>", True, "<think>"),
    ],
)
def test_chat_templates(tokenizer, monkeypatch, template, thinking, expected):
    monkeypatch.setattr(tokenizer, "chat_template", template)
    assert render(tokenizer, ASKED, thinking) == expected


@pytest.fixture(scope="module")
def rambler(tokenizer):
    """A model that always finds token 100 the most likely."""
    model = tiny("llama", vocab_size=len(tokenizer), hidden_size=8)
    model.lm_head.bias = torch.nn.Parameter(100.0 * (torch.arange(len(tokenizer)) == 100))
    return Engine(model)


@pytest.mark.parametrize(("stops", "reason"), [(None, "length"), (100, "stop"), ([7, 100], "stop")])
def test_a_model_ends_at_its_own_stop_tokens(tokenizer, rambler, monkeypatch, stops, reason):
    monkeypatch.setattr(rambler.model.generation_config, "eos_token_id", stops)
    choice, _ = local.answer(tokenizer, rambler, ASKED, {"max_tokens": 3})
    assert choice["finish_reason"] == reason
    assert choice["message"]["content"] == tokenizer.decode([100] * 3 * (reason == "length"))


def test_a_thought_that_is_cut_off_has_no_answer(tokenizer, rambler):
    options = forced_json(["p_irony"]) | {"enable_thinking": True, "max_tokens": 3}
    choice, _ = local.answer(tokenizer, rambler, ASKED, options)
    assert choice["finish_reason"] == "length"
    assert choice["message"]["content"] == tokenizer.decode([100] * 3)


def test_thinking_cannot_be_read_as_yes_or_no(tokenizer, rambler):
    with pytest.raises(StudyError, match="leave out enable_thinking"):
        local.answer(tokenizer, rambler, ASKED, {"enable_thinking": True, "logprobs": True})
