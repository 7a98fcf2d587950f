"""What editors and admins do, in a browser."""

import json

from playwright.sync_api import expect

from sopdesk import Upload
from tests.support.asking import LEAVE, QUESTION
from tests.support.browsing import ask, button, follow, key, link, unfold
from tests.support.documents import groups, write
from tests.support.fake_models import say
from tests.support.outside import TOKEN
from tests.support.peers import card


def test_build_debug_publish_and_roll_back_an_agent(model_desk, fake, visit):
    desk = model_desk()
    page = visit(desk, "editor")
    follow(page, "Agents")
    follow(page, "New agent")
    fake.play(
        say(json.dumps({"name": "leave", "display_name": "Leave desk", "description": "On leave", "role": "Kind"}))
    )
    key(page.locator("#generate"), "description").fill("Answers on leave")
    button(page, "Generate").click()
    expect(key(page, "role")).to_have_value("Kind")
    page.locator("[data-choices=knowledge_bases]").get_by_label("default").check()
    key(page, "top_k").fill("3")
    page.locator("[data-choices=collaborators] input").check()
    button(page, "Create").click()
    expect(page.locator("#state")).to_contain_text("Not published")
    draft = desk.agents.get("leave").draft
    assert (draft.tools[0].settings, draft.collaborators) == ({"knowledge_bases": ["default"], "top_k": 3}, ["default"])

    page.wait_for_load_state()
    key(page, "role").fill("Brief")
    fake.play(say("Hello."))
    expect(ask(page, "Hello")).to_contain_text("Draft")
    assert fake.requests[0].system.startswith("Brief")
    for number, role in enumerate(("Brief", "Rude"), 1):
        key(page, "role").fill(role)
        button(page, "Publish").click()
        expect(page.locator("#state")).to_contain_text(f"Version {number} is in use")
        expect(page.locator("#publish[aria-busy]")).to_have_count(0)

    follow(page, "Versions")
    button(page, "Roll back to this").click()
    expect(page.locator("#state")).to_contain_text("Version 1 is in use")
    expect(page.locator(".change :is(del, ins)")).to_have_text(["Brief", "Rude"])
    desk.ask("Hello", agent="leave")
    assert fake.requests[-1].system.startswith("Brief")


def test_saving_the_form_unchanged_changes_nothing(desk, visit, canteen):
    desk.peers.add(canteen.url)
    desk.knowledge_bases.create("board")
    tools = ["calculator", {"name": "search_docs", "settings": {"knowledge_bases": ["board"], "rerank": False}}]
    options = {
        "prompt": {"role": "\nTwo\nlines "},
        "limits": {"tool_timeout": 2.5},
        "outside_collaborators": ["Canteen"],
    }
    desk.agents.create("shared", access="group-edit", groups=["hr"], tools=tools, **options)
    desk.agents.publish("shared")
    desk.peers.update("Canteen", groups=["it"])
    for name, role in (("shared", "editor"), ("default", "admin")):
        page = visit(desk, role, ["hr"])
        page.goto(f"/agents/{name}")
        button(page, "Save the draft").click()
        expect(page.locator("#toast")).to_have_text("Saved.")
        assert desk.agents.compare(name).items == []
        assert name == "default" or not desk.agents.get(name).has_unpublished_changes


def test_share_copy_export_import_and_delete_an_agent(desk, visit, tmp_path):
    page = visit(desk, "admin")
    page.goto("/agents/default/sharing")
    button(page, "Publish over A2A").click()
    expect(page.locator("#endpoint")).to_contain_text("/.well-known/agent-card.json")
    expect(page.locator(".tree")).to_contain_text("calculator")
    button(page, "Make a copy").click()
    expect(key(page, "name")).to_have_value("default_copy")
    follow(page, "Sharing and more")
    key(page, "access").select_option("group-read")
    key(page, "groups").fill("hr，台北")
    button(page, "Save").click()
    expect(page.locator("#state")).to_contain_text("hr, 台北")
    with page.expect_download() as download:
        link(page, "Export").click()
    (file := tmp_path / "agent.json").write_text(download.value.path().read_text("utf-8"), "utf-16")

    page.goto("/agents")
    form = unfold(page, "Import agents")
    form.locator("[type=file]").set_input_files(file)
    button(page, "Import").click()
    expect(form.get_by_role("alert")).to_contain_text("That name is taken")
    key(form, "on_clash").select_option("rename")
    button(page, "Import").click()
    page.locator("#agents a", has_text="default_copy_2").click()
    follow(page, "Sharing and more")
    button(page, "Delete").click()
    expect(page.locator("#agents a")).to_have_count(2)


def test_a_folder_with_bad_files_and_then_its_documents(desk, visit, tmp_path):
    files = {"請假/leave.md": LEAVE, "cut.pdf": b"%PDF-1.7", "~$lock.docx": b"x", "empty.txt": b""}
    folder = write(tmp_path / "人資", files)
    page = visit(desk, "editor", ["hr"], locale="zh-CN")
    page.goto("/knowledge/default")
    key(page, "groups").fill("hr")
    # A real drop, as from a file manager.
    box, browser = page.locator(".drop").bounding_box(), page.context.new_cdp_session(page)
    dragged = {
        "x": box["x"] + 9,
        "y": box["y"] + 9,
        "data": {"items": [], "files": [str(folder)], "dragOperationsMask": 1},
    }
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, **dragged})
    expect(page.locator("#progress [role=status]")).to_have_text("已处理 4／4，失败 2")
    expect(page.locator("#progress li", has_text="cut.pdf")).to_contain_text("文件已损坏或不完整")
    expect(page.locator("#progress li", has_text="empty.txt")).to_contain_text("找不到文字")
    assert groups(desk) == {"人資/請假/leave.md": ["hr"]}
    key(page, "url").fill(page.url)
    key(page, "url").press("Enter")
    expect(page.locator("#progress li").first).to_contain_text("内部网络")

    page.goto("/knowledge/default?lang=en")
    expect(unfold(page, "Recent uploads that failed")).to_contain_text("cut.pdf")
    write(folder, {"請假/leave.md": LEAVE.replace("十日", "十二日")})
    key(page, "effective_from").fill("2099-01-01")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.locator("#documents")).to_contain_text("2 · In force from 2099-01-01")
    follow(page, "人資/請假/leave.md")
    follow(page, "Editions")
    expect(page.locator("ins")).to_have_text("三、二年以上三年未滿者，十二日。")
    follow(page, "Who may read it")
    key(page, "groups").fill("")
    button(page, "Save").click()
    expect(page.locator("#readers")).to_contain_text("All of them may read")

    page.goto("/knowledge/default/glossary")
    key(page, "term").fill("R&R / 放空")
    key(page, "means").fill("特別休假")
    button(page, "Add").click()
    expect(page.locator("#entries")).to_contain_text("R&R / 放空")
    follow(page, "Try a search")
    key(page, "q").fill("R&R / 放空")
    button(page, "Search").click()
    expect(page.get_by_text("Also searched")).to_contain_text("特別休假")
    expect(page.locator("article .badge")).to_contain_text(["Score", "Keyword", "Meaning", "Combined", "Reranking"])


def test_connect_servers_and_outside_agents_and_try_them(desk, visit, rooms, tickets, canteen, nacos):
    page, signed_in = visit(desk, "admin"), f"Authorization: Bearer {TOKEN}"
    nacos.cards["public"] = {"menu": card(canteen.url)}
    page.goto("/connections")
    for count, (summary, fields) in enumerate(
        {
            "Add an MCP server": {"name": "rooms", "url": rooms, "headers": signed_in},
            "Add a REST API": {
                "name": "it",
                "url": tickets.state.url,
                "document_url": f"{tickets.state.url}/openapi.json",
                "headers": signed_in,
            },
            "Nacos": {"address": nacos.url, "user": "nacos", "password": "made-up&密碼"},
        }.items(),
        1,
    ):
        form = unfold(page, summary).locator("form").first
        for name, value in fields.items():
            key(form, name).fill(value)
        form.locator("button").click()
        expect(page.locator("#connections tbody tr")).to_have_count(count)

    form = unfold(page, "Add an outside agent")
    key(form, "card_url").fill(canteen.url)
    form.locator("button").click()
    page.wait_for_url("**/connections/peers/Canteen")
    for message, reply in (("order", "Which dish?"), ("Rice", "NT$85")):
        key(page, "message").fill(message)
        button(page, "Send").click()
        expect(page.locator(".exchange").last).to_contain_text(reply)

    page.goto("/connections/servers/it")
    page.locator("[data-choices=offered]").get_by_label("get_ticket").check()
    button(page, "Save").click()
    expect(page.locator("#toast")).to_have_text("Saved.")
    assert desk.tool_servers.get("it").offered == ["get_ticket"]
    page.goto("/tools/rooms__free_rooms")
    key(page, "floor").fill("3")
    button(page, "Run it").click()
    expect(page.locator("output")).to_contain_text("Room 301 is free.")
    page.goto("/tools/it__open_ticket")
    key(page, "title").fill("Mouse")
    key(page, "urgent").select_option(label="true")
    button(page, "Run it").click()
    expect(page.locator("output")).to_contain_text('"number": 1')


def test_keys_models_and_insights(make_handbook_desk, visit):
    desk = make_handbook_desk()
    page = visit(desk, "admin")
    follow(page, "Insights")
    expect(page.locator(".empty")).to_contain_text("No questions in this period")
    page.goto("/admin")
    key(page, "user").fill("美玲")
    key(page.locator("form.card"), "groups").fill("hr")
    button(page, "Create").click()
    member = desk.with_key(page.locator("output code").inner_text())
    assert (member.caller.role, member.caller.groups) == ("member", ("hr",))
    member.runs.rate(member.ask(QUESTION).run_id, "down", "不清楚")
    key(page.locator("tr", has_text="美玲"), "email").fill("mei@example.com")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_have_text("Saved.")
    assert [each.email for each in desk.users.list().items] == [None, "mei@example.com"]
    button(page.locator("tr", has_text="美玲"), "Revoke").click()
    expect(button(page.locator("tr", has_text="美玲"), "Revoke")).to_have_count(0)

    page.goto("/admin/models")
    secret = page.locator("form[data-api*=credentials].row")
    key(secret, "name").fill("local")
    key(secret, "value").fill("a-made-up-secret")
    button(page, "Store it encrypted").click()
    key(page, "credential").select_option("local")
    key(page, "name").first.fill("small")
    key(page, "model").fill("ollama:any")
    button(page, "Save").click()
    expect(page.locator("#models")).to_contain_text("ollama:any")
    follow(page, "Audit log")
    expect(page.locator("table")).to_contain_text("key.revoke")

    follow(page, "Insights")
    expect(page.get_by_role("img", name="Questions a day").locator("rect")).to_have_count(1)
    follow(page, "Gap report")
    expect(page.locator("table")).to_contain_text("不清楚")
    follow(page, "Runs")
    follow(page, QUESTION)
    expect(unfold(page, "search_docs")).to_contain_text("請假辦法.docx")
    expect(page.locator("main")).not_to_contain_text("美玲")
    follow(page, "Write a verified answer")
    expect(key(page, "questions")).to_have_value(QUESTION)
    follow(page, "Contact")
    key(page, "contact").fill("Extension 12")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_have_text("Saved.")
    assert desk.knowledge_bases.get("default").contact == "Extension 12"


def test_a_member_is_kept_out_of_admin_pages(desk, visit):
    page = visit(desk)
    expect(page.get_by_role("navigation", name="Main menu").get_by_role("link")).to_have_text(["Ask", "Knowledge"])
    for path in (
        "/admin",
        "/admin/audit",
        "/insights",
        "/topics",
        "/agents",
        "/agents/default",
        "/tools",
        "/connections",
    ):
        assert page.goto(path).status == 403
        expect(page.locator("h1")).to_contain_text("You are not allowed")
    page.goto("/knowledge/default")
    expect(page.locator("main form")).to_have_count(0)

    page.locator(".menu summary").click()
    follow(page, "繁體中文")
    page.goto("/")
    expect(page.locator(".welcome h2")).to_have_text("想查哪一項規定？")
    page.locator(".menu summary").click()
    button(page, "登出").click()
    expect(page.locator("h1")).to_have_text("登入")


def test_a_stale_or_half_filled_form_does_no_harm(desk, visit):
    desk.knowledge_bases.create("pay", access="open")
    desk.agents.create("hr", prompt={"role": "Mine"})
    page = visit(desk, "admin")
    page.goto("/knowledge/pay/sharing")
    desk.knowledge_bases.update("pay", access="group-read", groups=["hr"])
    key(page, "description").fill("Salaries")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_have_text("Saved.")
    assert (desk.knowledge_bases.get("pay").description, desk.knowledge_bases.get("pay").groups) == ("Salaries", ["hr"])

    page.goto("/knowledge/pay")
    key(page, "effective_from").press_sequentially("06")
    page.get_by_label("Choose files").set_input_files({"name": "a.txt", "mimeType": "", "buffer": b"Next year's rule."})
    expect(key(page, "effective_from")).to_be_focused()
    expect(page.locator("#progress")).to_be_hidden()

    page.goto("/agents/hr")
    desk.agents.update("hr", prompt={"role": "Someone else's"})
    button(page, "Publish").click()
    expect(page.get_by_role("alert")).to_contain_text("Someone has saved this draft since you opened it")
    assert (desk.agents.versions("hr").items, desk.agents.get("hr").draft.prompt.role) == ([], "Someone else's")

    page.goto("/?agent=gone")
    expect(page.locator(".thread .notice")).to_contain_text("Another will answer")


def test_a_revision_stays_as_narrow_as_what_it_revises(desk, visit, tmp_path):
    desk.ingest(Upload("機密/pay.txt", b"The bonus is 1 month."), groups="hr")
    desk.ingest(write(tmp_path / "rules", {"leave.txt": "Leave is 7 days."}), groups="hr")
    page = visit(desk, "editor", ["hr"])
    for name in ("機密/pay.txt", "leave.txt"):
        page.goto("/knowledge/default")
        follow(page, name)
        follow(page, "Upload a new edition")
        page.get_by_label("Choose a file").set_input_files(
            {"name": "v2.txt", "mimeType": "", "buffer": b"It is 2 now."}
        )
        expect(page.locator("#editions")).to_contain_text("Ends ")
    assert groups(desk) == {"機密/pay.txt": ["hr"], "leave.txt": ["hr"], "v2.txt": ["hr"]}

    page.goto("/knowledge/default")
    page.get_by_label("Choose files").set_input_files({"name": "pay.txt", "mimeType": "", "buffer": b"It is 3 now."})
    expect(page.locator("#progress li")).to_contain_text("both now answer")
    assert groups(desk)["pay.txt"] == ["hr"]
