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
    assert [text[a:b] for a, b in find_marks(text, {"deploy", "记忆"})] == ["Deploying", "記憶", "deploy"]


def test_tags_are_telling_words():
    tags = choose_tags(
        "", ["请帮我看一下 ComfyUI 的显存问题 #性能", "what about the VAEDecodeTiled node?"], ["ComfyUI 的显存够用。"]
    )
    assert (tags[:2], {"显存", "VAEDecodeTiled"} <= set(tags)) == (["性能", "ComfyUI"], True)
    assert not {"what", "about", "the", "问题", "一下"} & set(tags)


def test_hashtags_are_not_code():
    assert hashtags("#todo 看＃部署 color: #fff #include C# a.html#top `#code` # heading #12") == ["todo", "部署"]
