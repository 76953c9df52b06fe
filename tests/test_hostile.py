"""Archives, recordings, folders, studies and templates from strangers are only ever data."""

import gzip
import json
import random
import shutil
import stat
import tempfile
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from faulty import Faulty, run

import agora
from agora.llm import recording
from agora.llm.templates import Templates


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    out = tmp_path_factory.mktemp("original") / "run"
    with Faulty() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEEPSEEK_API_BASE", server.url)
        patch.setenv("DEEPSEEK_API_KEY", "sk-test")
        run(out, steps=3, only=["baseline"])
    return out


@pytest.fixture
def folder(original):
    return Path(shutil.copytree(original, "run"))


@pytest.fixture(autouse=True)
def _nothing_outside_is_touched(_isolated, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (outside := tmp_path / "outside.txt").write_text("0 1\n1 2\n")
    yield
    assert outside.read_text() == "0 1\n1 2\n"
    assert not list(tmp_path.rglob("touched*"))


def replay(run):
    return agora.replay(run, quiet=True)


# Archives


def link():
    member = zipfile.ZipInfo("spent.txt.link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("member", "size", "method", "objection"),
    [
        ("../touched", 1, zipfile.ZIP_STORED, "leads outside"),
        ("runs/../../touched", 1, zipfile.ZIP_STORED, "leads outside"),
        ("..\\touched", 1, zipfile.ZIP_STORED, "leads outside"),
        ("{here}/touched", 1, zipfile.ZIP_STORED, "leads outside"),
        (link(), 1, zipfile.ZIP_STORED, "a link"),
        ("manifest.json", 1, zipfile.ZIP_STORED, "same name"),
        ("means.csv", 1, zipfile.ZIP_BZIP2, "compressed in a way"),
        ("means.csv", 51_000_000, zipfile.ZIP_DEFLATED, "100 times"),
    ],
)
def test_a_hostile_archive_is_refused(original, member, size, method, objection):
    name = member.format(here=Path.cwd()) if isinstance(member, str) else member
    with zipfile.ZipFile(file := agora.pack(original, "x"), "a") as archive:
        archive.writestr(name, bytes(size), method)
    with pytest.raises(agora.FolderError, match=objection):
        agora.load(file)
    assert not list(Path("scratch").iterdir())


def test_files_that_are_no_part_of_a_run_stay_in_the_archive(original):
    with zipfile.ZipFile(file := agora.pack(original, "x"), "a") as archive:
        archive.writestr("touched.py", "")
        archive.writestr("report.html", "<script></script>")
    assert not (agora.load(file).path / "report.html").exists()


def test_a_damaged_archive_is_whole_or_refused(original):
    data, chance = agora.pack(original, "x").read_bytes(), random.Random(0)
    refused = 0
    for n in range(150):
        damaged = bytearray(data[: chance.randrange(len(data))] if n % 10 == 0 else data)
        damaged[-chance.randrange(1, min(len(damaged), 1500 if n % 2 else 10**9))] ^= 1 << n % 8
        Path("damaged.agora").write_bytes(damaged)
        try:
            assert agora.load("damaged.agora").manifest == agora.load(original).manifest
        except agora.FolderError:
            refused += 1
    assert refused > 50


# Recordings and folders


def recording_in(folder):
    return next(folder.glob("runs/*/recording-*"))


@pytest.mark.parametrize("line", [b"x" * 1_000_000, b"x" * 999_999 + b"\n"], ids=["long", "many"])
def test_a_recording_that_swells_is_refused(folder, line):
    recording_in(folder).write_bytes(gzip.compress(line * 40, 6))
    with pytest.raises(agora.FolderError, match=r"over the limit|times its size"):
        replay(folder)


@pytest.mark.parametrize("field", ["text", "model", "fingerprint", "input_tokens", "cost", "key"])
def test_a_record_of_the_wrong_shape_is_skipped(folder, field):
    path = recording_in(folder)
    first, *rest = recording.read(path.parent)
    wrong = [first | {field: value} for value in ([], {"a": 1}, -1.5)]
    lines = map(json.dumps, [*wrong, [], None, "text", *rest])
    path.write_bytes(gzip.compress("\n".join([*lines, ""]).encode()))
    assert list(recording.read(path.parent)) == rest


@pytest.mark.parametrize("name", ["spent.txt", "summary.csv", ".lock", ".manifest.json.tmp"])
def test_a_link_in_a_folder_is_not_followed(folder, name):
    (folder / name).unlink(missing_ok=True)
    (folder / name).symlink_to(Path("outside.txt").absolute())
    for use in (replay, agora.report, lambda out: run(out, steps=4, only=["baseline"])):
        with pytest.raises(agora.FolderError, match="link"):
            use(folder)


@pytest.mark.parametrize("name", [".lock", ".manifest.json.tmp"])
def test_a_link_in_an_otherwise_empty_folder_is_not_followed(name):
    Path("out").mkdir()
    Path("out", name).symlink_to(Path("outside.txt").absolute())
    with pytest.raises(agora.FolderError):
        run("out", provider=None)


def values_in(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from values_in(data[key], (*path, key))


@pytest.mark.parametrize("name", ["manifest.json", "runs/*/run.json"])
@pytest.mark.parametrize(
    "value",
    ["../touched", *(pytest.param(v, marks=pytest.mark.slow) for v in (None, -1, [], {}))],
    ids=str,
)
def test_any_value_in_a_folder_s_json_gives_a_result_or_a_clear_error(folder, name, value):
    text, crashes = (file := next(folder.glob(name))).read_text(), []
    for *parents, key in filter(None, values_in(json.loads(text))):
        place = data = json.loads(text)
        for parent in parents:
            place = place[parent]
        place[key] = value
        file.write_text(json.dumps(data))
        try:
            replay(folder)
        except agora.AgoraError:
            pass
        except Exception as error:
            crashes.append((*parents, key, repr(error)))
    assert not crashes


@pytest.mark.parametrize("name", ["inputs/ties-*", "inputs/population-*", "runs/*/opinions.*"])
@pytest.mark.parametrize("value", [-7, 10**12, "x", None])
def test_a_wrong_table_gives_a_clear_error(folder, name, value):
    table = pq.read_table(path := next(folder.glob(name)))
    column = pa.array([value] * len(table))
    pq.write_table(table.set_column(1, table.column_names[1], column), path)
    with pytest.raises(agora.AgoraError):
        replay(folder)


# Studies and templates

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    "text",
    [
        "topic: !!python/object/apply:os.mkdir [touched]",
        "topic: !!python/name:os.mkdir",
        "topic: &a [*a]",
        "topic: " + "[" * 5000,
        "steps: " + "9" * 5000,
        "steps: !!int x",
        "topic: !!timestamp x",
        "topic: !!bool x",
        "seeds: 1000000000",
        LAUGHS,
        "#" * 1_000_001,
        "metrics: ['os:mkdir']",
        "network: {type: file, path: ../outside.txt}",
        "network: {type: file, path: HERE/outside.txt}",
        "network: {type: file, path: link.txt}",
        "prompts: {post: ../outside.txt}",
        "prompts: {post: link.txt}",
        "provider: {type: deepseek, api_base: 'SERVER'}",
        "provider: {type: litellm, model: 'openai/x', base_url: 'SERVER'}",
        "out: ../touched",
        "cache: ../touched",
    ],
    ids=lambda text: text[:44],
)
def test_a_hostile_study_is_refused(server, text):
    Path("study").mkdir()
    Path("study/link.txt").symlink_to(Path("outside.txt").absolute())
    text = text.replace("HERE", str(Path.cwd())).replace("SERVER", server.url)
    Path("study/study.yaml").write_text(text + ("" if "topic" in text else "\ntopic: x"))
    with pytest.raises(agora.AgoraError):
        agora.run("study/study.yaml", out="out", quiet=True, report=False)
    assert not server.calls
    assert not Path("out/manifest.json").exists()


def test_a_study_s_names_make_no_paths():
    study = {"name": "../touched", "steps": 1, "seeds": 1, "conditions": {"../../touched": {}}}
    try:
        path = agora.run(study, quiet=True, report=False).path
    except agora.StudyError:
        return
    assert path.resolve().parent == Path("runs").resolve()
    shutil.rmtree(path)


@pytest.mark.parametrize(
    "source",
    [
        "{{ topic.__class__.__mro__ }}",
        "{{ topic['__class__'] }}",
        "{{ topic | attr('__class__') }}",
        "{{ '{0.__class__}'.format(topic) }}",
        "{{ cycler.__init__.__globals__.os.mkdir('touched') }}",
        "{{ self._TemplateReference__context }}",
        "{{ [topic] | join(attribute='__class__') }}",
        "{% include 'outside.txt' %}",
        "{% import 'outside.txt' as x %}",
        "{{ topic * 999999999 }}",
        "{{ 9 ** 999999999 }}",
        "{{ '%999999999s' % topic }}",
        "{{ '%999999999s' | format(topic) }}",
        "{{ 1 | round(999999999) }}",
        "{% for a in topic %}{% for b in topic %}{% endfor %}{% endfor %}",
        "{% set a = topic %}" + "{% set a = a ~ a %}" * 40,
        "{% set a = [1] %}" + "{% set a = [a, a] %}" * 40,
        "{% set a = topic %}" + "{% set a = a ~ a %}" * 10 + "{% for c in a %}{{ a }}{% endfor %}",
        "{% set a = topic %}"
        + "{% set a = a ~ a %}" * 10
        + "{% for c in "
        + "~".join("a" * 100)
        + " %}{% if ("
        + "~".join("a" * 100)
        + ") | title %}{% endif %}{% endfor %}",
        "{{ " + "(" * 3000 + "1" + ")" * 3000 + " }}",
        "{{ " + "9" * 5000 + " }}",
        "x" * 20_001,
    ],
    ids=lambda source: source[-44:],
)
def test_a_hostile_template_is_refused(source):
    with pytest.raises(agora.StudyError):
        Templates({"post": source}).render("post", {"topic": "remote work"})
