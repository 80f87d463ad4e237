"""What the user may choose. An option beats an AIZU_* variable, which beats aizu.toml in the working folder."""

import re
import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from engine.cues.vocabulary import Cue
from engine.errors import AizuError
from engine.vision.detection import DEFAULT_DETECTOR
from robot.wire import DEFAULT_PORT

Language = Literal["en", "ja"]
Lifetime = Annotated[float, Field(gt=0, le=600)]


class Mode(StrEnum):
    SUPERVISED = "supervised"
    AUTONOMOUS = "autonomous"


class SourceKind(StrEnum):
    BROWSER = "browser"
    SAMPLE = "sample"
    NONE = "none"
    DEVICE = "device"
    URL = "url"
    FILE = "file"

    @classmethod
    def of(cls, source: str) -> "SourceKind":
        if source in (cls.BROWSER, cls.SAMPLE, cls.NONE):
            return cls(source)
        if source.isdecimal():
            return cls.DEVICE
        return cls.URL if "://" in source else cls.FILE


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="AIZU_", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    host: str = "127.0.0.1"
    port: int = Field(default=7860, ge=0, le=65535)
    password: SecretStr | None = None
    source: str = Field(default="browser", repr=False)  # a URL may hold a password
    mode: Mode = Mode.SUPERVISED
    robot: str = "simulator"
    language: Language = "en"
    seed: int | None = None
    detector: str = DEFAULT_DETECTOR
    station: str = Field(default="aizu", min_length=1, max_length=64)  # its name in every event
    proposal_lifetime_s: Lifetime = 15.0
    farewell_lifetime_s: Lifetime = 5.0
    extra_cues: Annotated[frozenset[Cue], NoDecode] = frozenset()  # the unvalidated cues that the robot may answer

    shop: Path | None = None
    data_dir: Path = Field(default_factory=lambda: user_data_path("aizu", appauthor=False))
    keep_words_days: float = Field(default=7, gt=0, le=365)

    llm: Literal["none", "gemini", "openai"] = "none"
    llm_url: str | None = Field(default=None, repr=False)
    llm_model: str | None = None
    prompt: Literal["two_stage", "minimal"] = "two_stage"
    gemini_key: SecretStr | None = None
    openai_key: SecretStr | None = None
    describer: Literal["local", "gemini", "none"] = "local"  # names a shown item that has no known barcode

    stt: Literal["whisper", "google", "none"] = "whisper"
    whisper_model: str | None = None  # a hub name or a folder; by default it depends on the language
    microphone: str = Field(default="browser", min_length=1)  # or "default", or a device's number or name
    voice: Literal["local", "voicevox"] = "local"
    voicevox_url: str = "http://127.0.0.1:50021"
    voicevox_speaker: int = Field(default=2, ge=0)  # a style's id

    @property
    def robot_address(self) -> tuple[str, int] | None:
        """The real robot's host and port. None means the simulator."""
        return None if self.robot == "simulator" else _address(self.robot)

    @field_validator("password")
    @classmethod
    def _fits_in_a_header(cls, password: SecretStr | None) -> SecretStr | None:
        if password is not None and not re.fullmatch(r"[!-~]([ -~]*[!-~])?", password.get_secret_value()):
            raise ValueError("give ASCII letters, digits or signs with no space at either end, as a header needs")
        return password

    @field_validator("source")
    @classmethod
    def _source_exists(cls, source: str) -> str:
        if SourceKind.of(source) is SourceKind.FILE and not Path(source).expanduser().is_file():
            raise ValueError(f"there is no file {source!r}; give browser, sample, none, a device number, file or URL")
        return source

    @field_validator("robot")
    @classmethod
    def _robot_is_an_address(cls, robot: str) -> str:
        _address(robot)
        return robot

    @field_validator("shop", "data_dir")
    @classmethod
    def _is_a_folder(cls, path: Path | None, field: ValidationInfo) -> Path | None:
        path = path and path.expanduser()
        if path and not path.is_dir() and (path.exists() or field.field_name == "shop"):
            raise ValueError(f"there is no folder {str(path)!r}")
        return path

    @field_validator("llm_url", "voicevox_url")
    @classmethod
    def _is_a_web_address(cls, url: str | None, field: ValidationInfo) -> str | None:
        if url is None:
            if field.data.get("llm") == "openai":
                raise ValueError("llm = openai needs the server's address, such as http://127.0.0.1:11434/v1")
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give an address that starts with http:// or https://")
        return url.rstrip("/")

    @field_validator("mode", "language", "llm", "prompt", "describer", "stt", "voice", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("extra_cues", mode="before")
    @classmethod
    def _names_in_a_string(cls, value: object) -> object:
        return re.findall(r"\w+", value.lower()) if isinstance(value, str) else value

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        file = Path("aizu.toml")
        saved = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, saved)


def load_settings(**options: Any) -> Settings:
    """Options that are None were not given. Raises AizuError naming each setting that is wrong."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise AizuError(f"aizu.toml is not TOML saved as UTF-8: {error}") from error
    except ValidationError as error:
        faults = [
            f"There is no setting called {fault['loc'][0]}."
            if fault["type"] == "extra_forbidden"
            else f"The setting {fault['loc'][0]} is wrong: {fault['msg'].removeprefix('Value error, ')}."
            for fault in error.errors()
        ]
        raise AizuError("\n".join(faults)) from error


def _address(robot: str) -> tuple[str, int]:
    parts = urlsplit(f"//{robot}")
    if not parts.hostname or parts.netloc != robot or parts.port == 0:
        raise ValueError("give simulator, HOST or HOST:PORT")
    return parts.hostname, parts.port or DEFAULT_PORT
