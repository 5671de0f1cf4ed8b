"""Lists of words that say little about a topic."""

from app.core.records import ActionKind


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These words are not indexed. A question made only of them is searched for verbatim.
FUNCTION_WORDS = word_set("""
    a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can cannot could couldn d did didn do does doesn doing don down during each few for from
    further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it
    its itself just ll m me might more most must my myself no nor not now of off on once only or other our ours
    ourselves out over own re s same shall she should shouldn so some such t than that the their theirs them
    themselves then there these they this those through to too under until up us ve very was wasn we were weren what
    when where which while who whom whose why will with would wouldn you your yours yourself yourselves
""")

# These words are indexed, but never become tags, and a text can match a question without them.
EVERYDAY_WORDS = word_set("""
    able actually add advice ago agree allow almost along already alright always amazing amount another answer
    anyone anything anyway apply approach area around ask available avoid away awesome back bad base basic become
    begin believe best better big bit break bring call came care case cause certain certainly change check choice
    choose chose chosen clear close come command common complete conclusion consider continue cool correct couple
    course create current currently day deal decide decision definitely describe detail different difficult discuss
    done early easy effective either else end enjoy enough ensure especially even ever every everything exactly
    example expect experience explain fact far favorite feel felt figure file final finally find fine finish first
    fix focus follow found full gave general get give given glad go goal gone good got great guess happen happy hard
    hear heard hello help helpful hey hi high hope however idea important improve include instead interest involve
    issue item keep kept kind knew know known large last late later learn least leave left less let life like likely
    little long look lot love made main make manage many matter may maybe mean meant mention mind much name need
    never new next nice nothing number often oh ok okay old one ones open option order overall part particular past
    people per perhaps person pick place plan please point possible prefer pretty previous probably problem provide
    put question quick quite rather ready real really reason recent recently recommend relate result right run said
    saw say second see seem seen set settle several share show simple since situation small solution solve someone
    something sometimes soon sorry sort sound specific start stay step still stop stuff suggest sure take taken talk
    tell thank thanks thing think third though thought three time today together told tomorrow took totally tried
    try turn two type understand upon use used useful using usually various via want way well went whatever whether
    whole within without wonder work wow write wrong wrote yeah yes yet
""")

# Chinese particles, pronouns, prepositions and conjunctions of one character.
FUNCTION_CHARACTERS = frozenset(
    "的了是在吗呢吧啊呀嘛么我你您他她它们和与及或把被给让着过个这那哪也都就还又很有对从到为于之其"
)

# The Chinese counterpart of `EVERYDAY_WORDS`.
EVERYDAY_CHINESE = word_set("""
    打开 关掉 关闭 放到 换成 变成 回来 一下 一个 一些 一点 一样 一直 一起 一次 一般 一定 一共 上面 下面 里面
    前面 后面 不过 不是 不能 不要 不会 不用 东西 玩意 玩意儿 为了 主要 事情 今天 明天 昨天 现在 以后 之后 然后 最后 后来
    最终 目前 已经 但是 而且 因为 所以 如果 或者 还是 就是 只是 可以 可能 应该 需要 必须 能够 知道 觉得 认为
    看看 试试 帮忙 帮我 谢谢 你好 好的 没有 没错 问题 情况 方法 办法 方式 方案 时候 时间 地方 内容 部分 结果
    结论 原因 建议 意思 方面 使用 进行 处理 解决 决定 选择 确定 继续 开始 完成 出现 发现 发生 检查 修改 改成
    改为 整理 总结 告诉 比较 非常 特别 这样 那样 这些 那些 这里 那里 自己 大家 我们 你们 他们 其他 所有 每个
    每次 直接 具体 相关 关于 对于 通过 根据 按照 同时 另外 还有 例如 比如 是否 记住 先看 加上 放在 用来 出来
    起来 得到 看到 找到 定为 定的 搞定 怎么 什么 资料 命令 文件 运行 执行 那条 这份 两个 第一 第二
    多少 为何 如何 哪些 哪里 哪个 哪种 几个 多久 多大 多长 怎样
""")

# People often replace these nouns with synonyms, so a text that lacks one loses little of its score.
ORDINARY_CHINESE = word_set("""
    图片 图像 照片 视频 音频 声音 文字 文本 文档 文章 页面 界面 窗口 按钮 菜单 列表 表格 目录 路径 地址 链接
    网址 网站 网络 电脑 机器 设备 手机 系统 软件 程序 代码 脚本 工具 项目 工程 任务 功能 模块 组件 服务
    服务器 数据 信息 消息 参数 选项 配置 设置 环境 版本 错误 异常 故障 毛病 日志 记录 用户 客户 同事 朋友
    团队 公司 产品 需求 目标 计划 步骤 流程 过程 规则 标准 规范 格式 类型 种类 名称 标题 数字 数值 数量 大小
    长度 速度 性能 效果 效率 质量 成本 价格 费用 位置 范围 状态 条件 特点 特征 特性 优点 缺点 区别 关系 作用
    用途 目的 影响 意义 细节 例子 思路 想法 主意 做法 经验 教训 答案 结构 逻辑 原理 技术 策略 模式 方向 阶段
    日期 时期 时长 期限 进度 进展 会议 报告 说明 教程 指南 话题 对话 聊天 事项 清单 地点 人员 人物 生活 工作
    学习 活动 颜色 样式
""")

# Words for talking and working as such. With a date, as in "which topics did we cover on Monday?", they name no topic.
TALK_WORDS = word_set("""
    accomplish accomplished achieve achieved activities activity busy chat chats content conversation conversations
    cover covered discussion discussions highlights history progress recap session sessions subject subjects summarise
    summarize summary task tasks themes topic topics
    话题 主题 对话 聊天 谈话 会话 交流 讨论 聊到 谈到 谈论 探讨 回顾 概括 工作 任务 进展 进度 事儿 事项 干活 记录 大概
""")

# Words for each kind of work. With a date and nothing else, as in "what failed yesterday?", they ask for a list of it.
WORK_WORDS: dict[ActionKind, frozenset[str]] = {
    "error": word_set(
        "error errors exceptions fail failed failure failures broke hit 错误 报错 出错 异常 失败 遇到 碰到"
    ),
    "commit": word_set("commit commits committed 提交"),
    "command": word_set("command commands ran 命令"),
    "edit": word_set("edit edited edits files modified touched 文件 改 改过 改动 修改"),
}

# What people call the assistant.
AGENT_NAMES = word_set("""
    ai chatgpt claude cline codebuddy codex copilot cursor deepseek dsh gemini gpt kimi openclaw opencode opus pi qwen
    sonnet
""")
