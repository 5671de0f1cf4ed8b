"""Builds invented conversations in the shapes of the web services' exports, and imports them."""

import io
import json
import zipfile


def chatgpt(*messages, chat_id="c1", title="A chat"):
    """Each message is a role, its parts and perhaps a recipient."""
    nodes = {}
    for number, (role, parts, *recipient) in enumerate(messages):
        message = {
            "author": {"role": role},
            "create_time": 1_770_000_000 + number,
            "recipient": recipient[0] if recipient else "all",
            "content": {"content_type": "multimodal_text", "parts": parts},
        }
        nodes[f"n{number}"] = {"parent": f"n{number - 1}", "message": message}
    return {"id": chat_id, "title": title, "mapping": nodes, "current_node": f"n{len(messages) - 1}"}


def claude_message(uuid, sender, text, blocks=(), attachments=()):
    content = [*blocks, {"type": "text", "text": text}]
    time = "2026-03-02T10:00:00Z"
    return {"uuid": uuid, "sender": sender, "created_at": time, "content": content, "attachments": list(attachments)}


def claude_ai(*messages, **fields):
    return {"uuid": "a1", "name": "A chat", "chat_messages": list(messages), **fields}


def deepseek_node(parent, second, **fragments):
    message = {
        "inserted_at": f"2026-03-02T10:00:{second:02}+08:00",
        "fragments": [{"type": kind, "content": content} for kind, content in fragments.items()],
    }
    return {"parent": parent, "message": message}


def zipped(members):
    """Members that are not bytes are written as JSON."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return buffer.getvalue()


def write_export(machine, *conversations):
    path = machine.home / "conversations.json"
    path.write_text(json.dumps(conversations))
    return path


def import_path(machine, path):
    return machine.ask("import", path, "-w", machine.workspace())


def refusal(machine, path):
    return machine.run("import", path, "-w", machine.workspace(), code=1).err


def stored_texts(machine):
    return [row["text"] for row in machine.exported()]


def imported_texts(machine, *conversations):
    import_path(machine, write_export(machine, *conversations))
    return stored_texts(machine)
