"""An LLM in this process, through transformers, one job at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from threading import Event, Lock

import torch
from filelock import FileLock, Timeout
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from meicore.errors import MeiError
from meicore.llm.chat import Reply, Request
from meicore.llm.decoding import Decoder
from meicore.llm.proposal import AUTO, free_gpu_gigabytes, propose
from meicore.meira.device import best_device, fastest_dtype
from meicore.model import Progress

_loaded: dict[str, Decoder] = {}
"""One model at most, by its identity."""
_in_use = Lock()
"""An abandoned job may still be ending its last step."""


class Local:
    concurrency = 1

    def __init__(self, name: str, home: Path) -> None:
        self.name, self._home = _proposed() if name == AUTO else name, home

    @cached_property
    def identity(self) -> str:
        folder = Path(self.name).expanduser()
        weights = sorted(folder.glob("*.safetensors"))
        return f"{folder.resolve()} {[file.stat().st_mtime_ns for file in weights]}" if weights else self.name

    @contextmanager
    def turn(self, progress: Progress) -> Iterator[None]:
        """The lock is a file, so that commands and the app take turns too."""
        lock = FileLock(self._home / "llm.lock")
        while not lock.is_locked:
            with suppress(Timeout):
                lock.acquire(timeout=0.25)
            if not lock.is_locked:
                progress("Waiting for another LLM job to end", 0, 1)
        try:
            self._load(progress)
            yield
        finally:
            lock.release()

    def complete(self, request: Request, stop: Event) -> Reply:
        with _in_use, self._explaining_memory():
            return _loaded[self.identity].complete(request, stop)

    def _load(self, progress: Progress) -> None:
        if self.identity in _loaded:
            return
        pool, stage = ThreadPoolExecutor(1, "llm-load"), f"Loading {self.name}, after a download the first time"
        loading = pool.submit(self._replace_loaded)
        pool.shutdown(wait=False)
        while wait([loading], timeout=0.25).not_done:
            progress(stage, 0, 1)
        loading.result()
        progress(stage, 1, 1)

    def _replace_loaded(self) -> None:
        with _in_use, self._explaining_memory():
            if self.identity not in _loaded:
                _unload()
                _loaded[self.identity] = _load_decoder(self.name)

    @contextmanager
    def _explaining_memory(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, MemoryError) as error:
            if not isinstance(error, (torch.OutOfMemoryError, MemoryError)) and "memory" not in str(error):
                raise
            _unload()
            raise MeiError(
                f"There is not enough memory for {self.name}. Close other programs that use the GPU, lower the "
                "context (in Settings, or MEI_LLM_CONTEXT), choose a smaller model (llm:auto takes one that fits), "
                "or run a 4-bit copy on Ollama or llama.cpp. The replies so far are kept."
            ) from None


@cache
def _proposed() -> str:
    """Once loaded, the proposed model fills the memory that it was chosen for, and must still be the proposal."""
    return propose(free_gpu_gigabytes()).model


def _unload() -> None:
    _loaded.clear()
    if torch.accelerator.is_available():
        torch.accelerator.empty_cache()


def _load_decoder(name: str) -> Decoder:
    disable_progress_bar()
    device, source = best_device(), str(Path(name).expanduser()) if name.startswith("~") else name
    dtype = torch.float16 if device.type == "mps" else fastest_dtype(device)
    try:
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise MeiError(f"{name} is not a chat model. Choose an instruction-tuned one, or llm:{AUTO}.")
        model = AutoModelForCausalLM.from_pretrained(source, dtype=dtype, trust_remote_code=False, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise MeiError(
            f"The LLM {name} could not be loaded. Give its full name on Hugging Face, or a folder of safetensors "
            f"weights. For a model on a server, give the server's address too. ({str(error).splitlines()[0][:200]})"
        ) from None
    return Decoder(torch.nn.Module.to(model, device).eval(), tokenizer)
