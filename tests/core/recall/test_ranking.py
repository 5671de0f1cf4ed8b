"""Guards the ranking on the demo's invented conversations. A model chose the expected titles."""

from app.core.operations.access import EVERYWHERE
from app.core.operations.demo import build_demo
from app.core.operations.memory import Memory
from app.core.operations.search import search
from app.core.search_options import SearchOptions

# Each query with the title of the session that answers it.
ANSWERED = {
    "上次那个记忆插件怎么验证的？": "记忆插件的端到端验证",
    "我之前问过 ComfyUI 部署吗？": "ComfyUI 部署到工作站",
    "放大图片显存溢出是怎么解决的": "放大到 4K 时显存溢出",
    "上传图片报 413": "参考图上传报 413",
    "重启以后端口被占用": "重启后 8188 端口起不来",
    "冰锥会穿过墙": "冰锥穿墙",
    "摇杆松开了还在走": "手柄摇杆漂移",
    "誤刪的分支怎麼找回": "找回误删的分支",
    "叠了两个 lora 颜色变灰": "两个 LoRA 叠加后颜色发灰",
    "出图记录存到 postgres": "任务记录写进数据库",
    "how did we make the docker image smaller?": "Shrink the Docker image",
    "why did renaming fail on windows": "Rename fails on Windows",
    "the boss that was frozen forever": "Boss stays frozen forever",
    "which sampler did we pick for products": "Which sampler for product shots",
    "emoji getting cut in snippets": "Snippets cut emoji in half",
    "resuming a crashed batch": "Resume a batch after a crash",
    "container healthcheck": "Health check for the container",
    "--max-upload-size": "参考图上传报 413",
}
UNANSWERED = [
    "kubernetes port",
    "terraform backup config",
    "how do we deploy to heroku",
    "what did Priya say about the invoice?",
    "the Stripe webhook error",
    "我们讨论过量子计算的部署吗",
    "区块链的端口是多少",
    "那个火球术的伤害",
    "税务申报流程",
    "上次那个 Jenkins 流水线",
]


def pack_titles(memory, query):
    result = search(memory, EVERYWHERE, query, SearchOptions(limit=10))
    return [hit.title for hit in result.hits + result.nearest if hit.kind == "pack"]


def test_recall_on_the_demo(tmp_path, clock):
    folders = build_demo(tmp_path / "demo", clock)
    with Memory(folders, clock) as memory:
        titles = {query: pack_titles(memory, query) for query in ANSWERED}
        unsure = [query for query in ANSWERED if not search(memory, EVERYWHERE, query).found]
        wrongly_found = [query for query in UNANSWERED if search(memory, EVERYWHERE, query).found]

    not_in_top_three = [query for query, title in ANSWERED.items() if title not in titles[query][:3]]
    not_first = [query for query, title in ANSWERED.items() if titles[query][:1] != [title]]
    assert not_in_top_three == []
    assert len(not_first) <= 2
    assert len(unsure) <= 1
    assert wrongly_found == []
