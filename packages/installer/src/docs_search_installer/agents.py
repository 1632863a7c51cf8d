"""The table of agents: where each keeps its MCP servers and skills, and in what form."""

from dataclasses import replace
from typing import Any

from docs_search_installer.endpoint import TOKEN_VARIABLE
from docs_search_installer.formats import toml, yaml
from docs_search_installer.formats.values import Tagged
from docs_search_installer.models import Agent, Config
from docs_search_installer.shapes import NAME, Http, Keyed, Listed, Patched


def _bearer(spelling: str) -> dict[str, Any]:
    """The header that sends the token, where `spelling` is how the agent refers to variable X."""
    return {"headers": {"Authorization": f"Bearer {spelling.replace('X', TOKEN_VARIABLE)}"}}


_STDIO = {"type": "stdio"}
_HTTP = {"type": "http"}
_DOLLAR = _bearer("${X}")
_DOLLAR_ENV = _bearer("${env:X}")

_TYPED = Keyed(fixed=_STDIO, http=Http(_HTTP, _DOLLAR))
_TYPED_WITHOUT_VARIABLES = Keyed(fixed=_STDIO, http=Http(_HTTP))
# With no type, Cline takes a URL for the older SSE transport. Its CLI expands no variables.
_CLINE = Keyed(http=Http({"type": "streamableHttp"}))
_CODEX = Keyed(("mcp_servers",), http=Http(token={"bearer_token_env_var": TOKEN_VARIABLE}))
_COMMAND_CODE = Keyed(
    fixed={"transport": "stdio"},
    initial={"enabled": True},
    http=Http({"transport": "http"}, _DOLLAR),
)
_CURSOR = Keyed(fixed=_STDIO, http=Http(token=_DOLLAR_ENV))
_DEVIN = Keyed(http=Http(token=_DOLLAR_ENV))
_DSH = Patched(
    fixed={"transport": "stdio"},
    http=Http(
        {"transport": "streamable-http"},
        {"headers": {"Authorization": Tagged("js", f"`Bearer ${{process.env.{TOKEN_VARIABLE}}}`")}},
    ),
)
_GEMINI = Keyed(http=Http(token=_DOLLAR, url="httpUrl"))
_GOOSE = Keyed(
    ("extensions",),
    fixed={"type": "stdio", "name": NAME},
    initial={"enabled": True, "description": "Team documents and notes", "timeout": 300},
    command="cmd",
    env="envs",
    # Goose expands only the variables that env_keys lists.
    http=Http(
        {"type": "streamable_http", "name": NAME},
        {**_DOLLAR, "env_keys": [TOKEN_VARIABLE]},
        url="uri",
    ),
)
_KIRO = Keyed(http=Http(token=_DOLLAR))
_OPENCODE = Keyed(
    ("mcp",),
    fixed={"type": "local"},
    args=None,
    env="environment",
    former=("mcp", "servers"),
    http=Http({"type": "remote"}, _bearer("{env:X}")),
)
# By default pi does not show a server's tools to the model.
_PI = Keyed(initial={"exposure": "direct"}, http=Http(token=_DOLLAR))
_REASONIX = Listed(("plugins",), http=Http(_HTTP, _DOLLAR))
_VSCODE = Keyed(("servers",), fixed=_STDIO, http=Http(_HTTP, _DOLLAR_ENV))
_ZCODE = replace(_TYPED_WITHOUT_VARIABLES, container=("mcp", "servers"))
_ZED = Keyed(("context_servers",), initial={"env": {}}, http=Http())

# Patterns for `Agent.expands`: `$NAME` as well as `${NAME}`, and one that never matches.
_ANY_DOLLAR = r"\$[\w{]"
_NOTHING = r"(?!)"
_IN_A_TRUSTED_FOLDER = "restart it in a folder that it trusts"


def _project(path: str, shape: Keyed, skills: str = "./.agents/skills", **more: Any) -> Config:
    return Config((path,), shape, skills=(skills,), **more)


def _app_data(path: str) -> tuple[str, ...]:
    """A path in the folder where desktop apps keep their settings."""
    return (
        f"windows:$APPDATA/{path}",
        f"macos:~/Library/Application Support/{path}",
        f"$XDG_CONFIG_HOME/{path}",
        f"~/.config/{path}",
    )


def _vscode(edition: str, command: str, *overrides: str) -> Config:
    path = f"{edition}/User/mcp.json"
    paths = (*overrides, f"$VSCODE_APPDATA/{path}", *_app_data(path))
    return Config(paths, _VSCODE, commands=(command,))


def _qoder(prefix: str, folder: str, *commands: str) -> Config:
    folders = (f"${prefix}_CONFIG_DIR", f"${prefix}_CLI_HOME/{folder}", f"~/{folder}")
    return Config(
        _in("settings.json", *folders),
        Keyed(http=Http(_HTTP, _DOLLAR)),
        commands=commands,
        skills=_in("skills", *folders),
    )


def _in(file: str, *folders: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{file}" for folder in folders)


AGENTS = (
    Agent(
        "claude-code",
        "Claude Code",
        (
            Config(
                _in(".claude.json", "$CLAUDE_CONFIG_DIR", "~"),
                _TYPED,
                commands=("claude",),
                signs=("$CLAUDE_CONFIG_DIR", "~/.claude"),
                skills=_in("skills", "$CLAUDE_CONFIG_DIR", "~/.claude"),
            ),
        ),
        _project("./.mcp.json", _TYPED, "./.claude/skills"),
        restart=_IN_A_TRUSTED_FOLDER,
    ),
    Agent(
        "claude-desktop",
        "Claude Desktop",
        (
            Config(
                _in(
                    "claude_desktop_config.json",
                    "windows:$LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude",
                    *_app_data("Claude"),
                ),
                signs=("windows:$LOCALAPPDATA/Packages/Claude_*", *_app_data("Claude")),
                skills=(),
            ),
        ),
        expands=_NOTHING,
        restart="quit it fully, then open it again",
    ),
    Agent(
        "cline",
        "Cline",
        (
            Config(
                (
                    "$CLINE_MCP_SETTINGS_PATH",
                    *_in(
                        "settings/cline_mcp_settings.json",
                        "$CLINE_DATA_DIR",
                        "$CLINE_DIR/data",
                        "~/.cline/data",
                    ),
                ),
                _CLINE,
                commands=("cline",),
                signs=("$CLINE_DATA_DIR", "$CLINE_DIR", "~/.cline"),
            ),
        ),
        expands=r"\$\{env:",
        joins_command=True,
    ),
    Agent(
        "codex",
        "Codex",
        (Config(_in("config.toml", "$CODEX_HOME", "~/.codex"), _CODEX, toml, commands=("codex",)),),
        _project("./.codex/config.toml", _CODEX, syntax=toml),
        expands=_NOTHING,
    ),
    Agent(
        "commandcode",
        "Command Code",
        (
            Config(
                ("$HOME/.commandcode/mcp.json", "~/.commandcode/mcp.json"),
                _COMMAND_CODE,
                commands=("commandcode",),
                skills=_in(".agents/skills", "$HOME", "~"),
            ),
        ),
        _project("./.mcp.json", _TYPED),
        joins_command=True,
    ),
    Agent(
        "copilot",
        "Copilot CLI",
        (
            Config(
                _in("mcp-config.json", "$COPILOT_HOME", "~/.copilot"),
                replace(_TYPED, initial={"tools": ["*"]}),
                commands=("copilot",),
                skills=_in("skills", "$COPILOT_HOME", "~/.agents"),
            ),
        ),
        _project("./.mcp.json", _TYPED, layers=("./.github/mcp.json",)),
        expands=_ANY_DOLLAR,
    ),
    Agent(
        "cursor",
        "Cursor",
        (Config(("~/.cursor/mcp.json",), _CURSOR, commands=("cursor", "cursor-agent")),),
        _project("./.cursor/mcp.json", _CURSOR),
    ),
    Agent(
        "dsh",
        "DSH",
        (
            Config(
                _in("cordis.patch.yml", "$DSH_HOME", "~/.dsh"),
                _DSH,
                yaml,
                commands=("dsh",),
                layers=("./profiles/*/cordis.patch.yml",),
            ),
        ),
        expands=_NOTHING,
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        (
            Config(
                _in(".gemini/settings.json", "$GEMINI_CLI_HOME", "~"),
                _GEMINI,
                commands=("gemini",),
                signs=(),  # Antigravity makes the same folder.
                skills=_in(".agents/skills", "$GEMINI_CLI_HOME", "~"),
            ),
        ),
        _project("./.gemini/settings.json", _GEMINI),
        expands=_ANY_DOLLAR,
        restart=_IN_A_TRUSTED_FOLDER,
    ),
    Agent(
        "goose",
        "Goose",
        (
            Config(
                _in(
                    "config.yaml",
                    "$GOOSE_PATH_ROOT/config",
                    "windows:$APPDATA/Block/goose/config",
                    "$XDG_CONFIG_HOME/goose",
                    "~/.config/goose",
                ),
                _GOOSE,
                yaml,
                commands=("goose",),
            ),
        ),
        expands=_NOTHING,
    ),
    Agent(
        "kiro",
        "Kiro",
        (
            Config(
                _in("settings/mcp.json", "$KIRO_HOME", "~/.kiro"),
                _KIRO,
                commands=("kiro", "kiro-cli"),
                signs=("$KIRO_HOME", "~/.kiro"),
                skills=_in("skills", "$KIRO_HOME", "~/.kiro"),
            ),
        ),
        _project("./.kiro/settings/mcp.json", _KIRO, "./.kiro/skills"),
    ),
    Agent(
        "mcode",
        "MiniMax Code",
        (
            Config(
                _in("mcp.json", "$MINIMAX_DATA_DIR", "$MAVIS_DATA_DIR", "~/.minimax"),
                replace(_TYPED_WITHOUT_VARIABLES, initial={"enabled": True}),
                commands=("mcode",),
            ),
        ),
        _project("./.mcp.json", _TYPED),
    ),
    Agent(
        "opencode",
        "OpenCode",
        (
            Config(
                _in("opencode/opencode.jsonc", "$XDG_CONFIG_HOME", "~/.config"),
                _OPENCODE,
                commands=("opencode",),
                twin="opencode.json",
                layers=(
                    "$OPENCODE_CONFIG",
                    "$OPENCODE_CONFIG_DIR/opencode.jsonc",
                    "$OPENCODE_CONFIG_DIR/opencode.json",
                ),
            ),
        ),
        _project(
            "./opencode.jsonc",
            _OPENCODE,
            twin="opencode.json",
            layers=("./.opencode/opencode.jsonc", "./.opencode/opencode.json"),
        ),
        expands=r"\{(env|file):",
    ),
    Agent(
        "pi",
        "pi",
        (Config(_in("mcp.json", "$PI_CODING_AGENT_DIR", "~/.pi/agent"), _PI),),
        _project("./.pi/mcp.json", _PI),
        expands=_NOTHING,
        expands_in_env=_ANY_DOLLAR,
        restart="run /reload, or restart it",
        has_pi_extension=True,
    ),
    Agent(
        "qoder",
        "Qoder",
        (
            _qoder("QODER", ".qoder", "qodercli"),
            _qoder("QODERCN", ".qoder-cn", "qoderclicn", "qodercn"),
        ),
        _project("./.mcp.json", _TYPED, "./.qoder/skills"),
        expands=_ANY_DOLLAR,
        restart=_IN_A_TRUSTED_FOLDER,
    ),
    Agent(
        "qwen",
        "Qwen Code",
        (
            Config(
                _in("settings.json", "$QWEN_HOME", "~/.qwen"),
                _GEMINI,
                commands=("qwen",),
                skills=_in("skills", "$QWEN_HOME", "~/.qwen"),
            ),
        ),
        _project("./.qwen/settings.json", _GEMINI, "./.qwen/skills"),
        expands=_ANY_DOLLAR,
    ),
    Agent(
        "reasonix",
        "Reasonix",
        (
            Config(
                _in("config.toml", "$REASONIX_HOME", "windows:$APPDATA/reasonix", "~/.reasonix"),
                _REASONIX,
                toml,
                commands=("reasonix",),
            ),
        ),
        _project("./reasonix.toml", _REASONIX, syntax=toml),
    ),
    Agent(
        "vscode",
        "VS Code",
        (
            _vscode("Code", "code", "$VSCODE_PORTABLE/user-data/User/mcp.json"),
            _vscode("Code - Insiders", "code-insiders"),
        ),
        _project("./.vscode/mcp.json", _VSCODE),
        restart="reload the window",
    ),
    Agent(
        "windsurf",
        "Windsurf",
        (
            Config(
                ("~/.codeium/windsurf/mcp_config.json",),
                Keyed(http=Http(token=_DOLLAR_ENV, url="serverUrl")),
                commands=("windsurf",),
                skills=("~/.codeium/windsurf/skills",),
            ),
            Config(
                _in("devin/mcp_config.json", "windows:$APPDATA", "~/.config"),
                _DEVIN,
                commands=("devin",),
                skills=_in("devin/skills", "windows:$APPDATA", "~/.config"),
            ),
        ),
        _project("./.devin/mcp_config.json", _DEVIN, "./.devin/skills"),
    ),
    Agent(
        "zcode",
        "ZCode",
        (
            Config(
                ("~/.zcode/cli/config.json",),
                _ZCODE,
                signs=("~/.zcode",),
                fallback=Config(("~/.agents/mcp.json",), _TYPED_WITHOUT_VARIABLES),
            ),
        ),
        _project(
            "./.zcode/config.json",
            _ZCODE,
            fallback=_project("./.agents/mcp.json", _TYPED_WITHOUT_VARIABLES),
        ),
        expands=_NOTHING,
    ),
    Agent(
        "zed",
        "Zed",
        (
            Config(
                _in(
                    "settings.json",
                    "windows:$APPDATA/Zed",
                    "linux:$FLATPAK_XDG_CONFIG_HOME/zed",
                    "linux:$XDG_CONFIG_HOME/zed",
                    "~/.config/zed",
                ),
                _ZED,
            ),
        ),
        _project("./.zed/settings.json", _ZED),
        expands=_NOTHING,
    ),
)
