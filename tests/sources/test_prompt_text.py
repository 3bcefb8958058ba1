"""What is prompt text, and what is an edit of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptreview.config import Settings
from promptreview.sources.edits import edits_between, without_unchanged
from promptreview.sources.evidence import is_long_enough, is_named_a_prompt
from promptreview.sources.holding import may_hold
from promptreview.sources.reading import differing_texts, texts_in

WORDS = "Never promise a delivery date."


def prompts(path, source, **settings):
    texts = filter(is_long_enough, texts_in(path, source.replace("@@", WORDS).encode()))
    return [it.text.strip() for it in texts if is_named_a_prompt(it, Settings.parse(settings))]


# fmt: off
PROMPTS = [
    ("a.py", 'SYSTEM_PROMPT = "@@"'),
    ("a.py", 'GRADER_PROMPT: str = textwrap.dedent(\'\'\'\n  @@\n\'\'\').strip()'),
    ("a.py", 'agent = Agent(name="x", instructions="@@")'),
    ("a.py", 'client.messages.create(system="@@")'),
    ("a.py", 'messages = [{"role": "system", "content": "@@"}]'),
    ("a.py", 'SystemMessage("@@")'),
    ("a.py", 'def build_prompt(x):\n    parts.append("@@")'),
    ("a.py", 'x = {"name": "t", "description": "@@", "input_schema": {}}'),
    ("a.py", 'READ_TOOL_DESCRIPTION = "@@"'),
    ("a.py", '@tool\ndef ship():\n    "@@"'),
    ("a.py", 'import openai\nday: str = Field(description="@@")'),
    ("prompts.py", 'RULES = "@@"'),
    ("a.ts", "export const systemPrompt: string = `@@`"),
    ("a.tsx", "const getPrompt = () => { const a = <b>it's</b>; return '@@' }"),
    ("a.js", 'const t = tool({ description: "@@" })'),
    ("prompts/rules.md", "@@"),
    ("templates/system_prompt.j2", "@@"),
    ("skills/ship/SKILL.md", "@@"),
    ("prompts/news_summary.md", "@@"),
    ("chat/history.py", 'SUMMARY_PROMPT = "@@"'),
    ("app/tools/file/read.md", "@@"),
    ("app/agents/default/main.txt", "@@"),
    ("app/system.md", "@@"),
    ("app/tools/ship.py", 'class Params:\n    day: str = Field(description="@@")'),
    ("a.py", 'class AgentConfig:\n    task_template: str = "@@"'),
    ("a.py", 'import litellm\nobservation_template = "@@"'),
    ("config.yaml", "system_prompt: Hi.\nsteps:\n  task_template: @@\n"),
    ("a.py", 'prompt_parts.append("@@")'),
    ("a.py", 'model.prompt("@@")'),
    ("a.py", '@prompt("@@")\ndef ask(): ...'),
    ("a.py", 'client.responses.create(model="m", input="@@")'),
    ("a.py", 'model.generate_content("@@")'),
    ("a.py", 'RULES = "@@"\nSYSTEM_PROMPT = f"{ROLE} {RULES}"'),
    ("a.ts", 'const RULES = "@@"\nconst agent = new Agent({ instructions: ROLE + RULES })'),
    ("a.ts", 'server.tool("search", "@@", schema, run)'),
    ("a.ts", 'tool({ inputSchema: z.object({ day: z.string().min(1).describe("@@") }) })'),
    ("config/tasks.yaml", "research:\n  description: Go.\n  expected_output: @@\n"),
    ("app/tools/ls.py", 'class Ls(Base):\n    description = "@@"'),
    ("skills/docs/SKILL.md", "@@"),
    ("prompts/changelog.md", "@@"),
    ("prompts/test_writer.md", "@@"),
    ("agents.yaml", "agents:\n- name: x\n  instructions: >\n    @@\n"),
]
OTHERS = [
    ("a.py", 'MESSAGE = "@@"'),
    ("a.py", 'def build_prompt():\n    raise ValueError("@@")'),
    ("a.py", 'def build_prompt():\n    logger.info("@@")'),
    ("a.py", 'def build_prompt():\n    "@@"\n    # @@'),
    ("a.py", 'parser.add_argument("--prompt", help="@@")'),
    ("a.py", 'click.option("--name", prompt="@@")'),
    ("a.py", 'system_prompt: str = Field(description="@@")'),
    ("a.py", 'prompt = "@@ [y/N] "'),
    ("a.py", 'def _prompt_team():\n    raw = read("@@")'),
    ("a.py", 'INSTALL_INSTRUCTIONS = "@@"'),
    ("prompts.py", 'SETUP_SCRIPT = "@@"'),
    ("a.ts", "function getPrompt() { throw new Error('@@'); console.log('@@') }"),
    ("tests/test_a.py", 'PROMPT = "@@"'),
    ("a.py", 'key = prompt("@@ Your key:")'),
    ("a.py", 'name = _prompt_choice(header="@@ Which one?")'),
    ("a.py", 'MISSING = "@@"\ndef build_prompt():\n    raise ValueError(MISSING)'),
    ("a.py", 'messages = [{"role": "user", "content": "@@"}]'),
    ("a.py", 'import openai\nEMAIL_TEMPLATE = "@@"'),
    ("a.py", 'import openai\nSTART_TEMPLATE = "#!/bin/sh\\necho @@"'),
    ("a.ts", 'const userAgentTemplate = "@@"'),
    ("a.ts", 'server.tool("search", async () => db.query("@@"))'),
    ("tools/release.md", "@@"),
    ("web/pages/tools/index.tsx", 'const metadata = { description: "@@" }'),
    ("web/templates/agents/welcome.txt", "@@"),
    ("locales/en.yml", "delete_prompt: @@"),
    ("prompts/tests/test_a.py", 'PROMPT = "@@"'),
    ("a.py", 'prompt = "[bold]@@[/bold]"'),
    ("a.py", 'EMAIL_TEMPLATE = "@@"'),
    ("agent.py", 'APP_TEMPLATE = """# @@\nimport os\n"""'),
    ("config.yaml", "mail:\n  body_template: @@\n"),
    ("app/tools/ship.py", 'MESSAGE = "@@"'),
    ("app/tools/NOTES.md", "@@"),
    ("app/agents/requirements.txt", "@@"),
    ("app/agents/deploy.yaml", "note: @@"),
    ("prompts/README.md", "@@"),
    ("prompts/HISTORY.md", "@@"),
    ("docs/prompts/guide.md", "@@"),
    (".github/workflows/ci.yml", "steps:\n- run: echo @@\n"),
]
# fmt: on


@pytest.mark.parametrize(("path", "source"), PROMPTS)
def test_its_name_keyword_or_folder_says_so(path, source):
    assert prompts(path, source) == [WORDS]


@pytest.mark.parametrize(("path", "source"), OTHERS)
def test_errors_logs_docs_and_scripts_are_no_prompt_text(path, source):
    assert prompts(path, source) == []


@pytest.mark.parametrize(
    ("text", "is_prompt"),
    [
        ("You are a clerk in a shop.", True),
        ("You are Ada, a clerk in a shop.", True),
        ("# Role\n\nYou are the clerk of a shop.", True),
        ("Your task is to sort the mail.", True),
        ("You're a clerk in a shop.", True),
        ("You are {name}, a clerk in a shop.", True),
        ("You are ShopBot. Sort the mail.", True),
        ("You are Offline. Changes are kept.", False),
        ("You are not signed in yet.", False),
        ("Your task was saved as a draft.", False),
    ],
)
def test_its_first_words_speak_to_a_model(text, is_prompt):
    assert prompts("app/voice.md", text) == [text] * is_prompt


def test_a_users_message_that_is_filled_in_is_a_prompt():
    assert prompts("a.py", 'm = {"role": "user", "content": f"@@ {text}"}') == [f"{WORDS} {{…}}"]


def test_a_short_sentence_counts_and_a_short_label_does_not():
    assert prompts("a.py", 'prompt += " Be brief."\nprompt += "Order number"') == ["Be brief."]


def test_a_file_without_a_short_sentence_need_not_be_parsed():
    assert may_hold(["Be brief."], b"Read every order.") == []
    assert may_hold(["Be brief."], b"Be\\n  brief.") == ["Be brief."]


def test_a_setting_adds_a_path():
    assert prompts("docs/voice.rst", "@@", prompt_paths=["docs/*.rst"]) == [WORDS]


def edits(old, new):
    sides = (
        [text for path, source in side.items() for text in texts_in(path, source.encode())]
        for side in (old, new)
    )
    return list(edits_between(*without_unchanged(*sides)))


STATEMENTS = st.lists(
    st.sampled_from(
        ["", 'A = "one two"', 'A = "one drei ü"', 'B = """x y\nA = 1\n"""', 'def f():\n  g("a b")']
    ),
    max_size=6,
).map("\n".join)


@given(STATEMENTS, STATEMENTS)
def test_two_versions_that_are_read_together_differ_as_when_read_apart(old, new):
    together = differing_texts("a.py", old.encode(), new.encode())
    apart = [texts_in("a.py", each.encode()) for each in (old, new)]
    assert without_unchanged(*together) == without_unchanged(*apart)


ONE = 'PROMPT = f"Greet {name} warmly. Never promise a date. It\'s free."'


@pytest.mark.parametrize(
    "new",
    [
        {"b.py": "\n\n" + ONE},
        {
            "a.py": 'RULES = (\n  f"Greet {user.name} warmly. "  # why\n  '
            '"Never promise a date. It\'s free.")'
        },
        {
            "a.py": "PROMPT = '''\n  Greet {name} warmly.\n  "
            "Never promise\n  a date. It\\'s free.\n'''"
        },
        {"a.py": 'PROMPT = "Greet " + name + " warmly. Never promise a date. It\'s free."'},
        {
            "a.ts": "const p = [`Greet ${name} warmly.`, "
            "'Never promise a date.', \"It's free.\"].join(' ')"
        },
        {"a.py": 'PROMPT = f"Greet {name} warmly. It\'s free."\nRULE = "Never promise a date."'},
        {"a.j2": "{# Agreed in May. #}Greet {{ name }} warmly. Never promise a date. It's free."},
        {"prompts/a.j2": "Greet {{ name }} warmly.\nNever promise a date. It's free.\n"},
    ],
)
def test_moving_wrapping_or_quoting_a_string_anew_is_no_edit(new):
    assert edits({"a.py": ONE}, new) == []


def test_an_edit_has_its_paragraph_its_lead_in_its_line_and_no_code():
    old = "x = 1\nPROMPT = f'''Hi.\n\nYou may:\n\n- refund {limit(key)}\n- swap goods\n\nBye.'''"
    (edit,) = edits({"a.py": old}, {"a.py": old.replace("swap", "gift")})
    assert edit.shown[1] == "You may:\n\n- refund {…}\n- gift goods"
    assert (edit.line, edit.new.name) == (7, "PROMPT")


def test_a_line_that_moves_to_another_list_of_its_string_is_an_edit():
    old, new = (
        "You may:\n- refund\n- swap\n\nNever:\n- lie\n",
        "You may:\n- swap\n\nNever:\n- lie\n- refund\n",
    )
    assert edits({"prompts/a.md": old}, {"prompts/a.md": new})
