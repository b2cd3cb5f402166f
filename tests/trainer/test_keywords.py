import inspect
from typing import get_args, get_type_hints

import pytest

import trainer
from trainer import keywords, options


@pytest.mark.parametrize("name", [name for name in vars(keywords) if name.endswith("Keywords")])
def test_keywords_mirror_their_options(name):
    fields = getattr(options, name.replace("Keywords", "Options")).model_fields
    assert get_type_hints(getattr(keywords, name)).keys() == fields.keys()


@pytest.mark.parametrize("name", trainer.__all__)
def test_no_public_name_takes_untyped_keywords(name):
    public = getattr(trainer, name)
    parameters = [] if name == "TrainerError" else inspect.signature(public).parameters.values()
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            assert get_args(parameter.annotation)[0].__module__ == keywords.__name__
