"""Index terms, their positions in the original text, and tags."""

import pytest

from app.core.text.marks import find_marks
from app.core.text.tags import choose_tags, hashtags
from app.core.text.terms import terms_of


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The servers were Running", {"server", "run"}),
        ("改用Redis缓存，好", {"改", "用", "改用", "redi", "缓", "存", "缓存", "好"}),
        ("記憶 ＡＢＣ", {"记", "忆", "记忆", "abc"}),
        ("useAuthToken", {"useauthtoken", "use", "auth", "token"}),
        ("v1.2 12", {"v1", "2", "v1x2", "12"}),
        ("a1b2c3", {"a1b2c3"}),
    ],
)
def test_terms(text, terms):
    assert set(terms_of(text)) == terms


def test_marks_are_on_the_original_text():
    text = "🙂 Deploying 記憶 to deploy_all"
    marks = find_marks(text, {"deploy", "记忆"})
    assert [text[start:end] for start, end in marks] == ["Deploying", "記憶", "deploy"]


def test_tags_are_distinctive_words():
    prompts = ["请帮我看一下 ComfyUI 的显存问题 #性能", "what about the VAEDecodeTiled node?"]
    replies = ["ComfyUI 的显存够用。"]
    tags = choose_tags("", prompts, replies)
    assert tags[:2] == ["性能", "ComfyUI"]
    assert {"显存", "VAEDecodeTiled"} <= set(tags)
    assert not {"what", "about", "the", "问题", "一下"} & set(tags)


def test_hashtags_are_not_code():
    text = "#todo 看＃部署 color: #fff #include C# a.html#top `#code` # heading #12"
    assert hashtags(text) == ["todo", "部署"]
