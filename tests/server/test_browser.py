"""A person at a desk in English and on a phone in Chinese, in Chromium with scripts off."""

import re

import pytest

from tests.support.browser import chromium
from tests.support.idle import at, listening, send, work
from tests.support.service import TOKEN, alert

LABELS = {
    "en": "Diagnose|Check again|Right|Wrong|Mark as wrong|Share|Revoke this link|All runs|Search|Diagnose now",
    "zh": "开始排查|再查一次|正确|有误|标记为有误|分享|撤销此链接|全部记录|搜索|立即排查",
}
SAYS = {
    "en": "cannot read|Queued|Marked right|The real cause was api|no longer works|link does not work|Checked again",
    "zh": "无法识别时间|排队中|已标记为正确|真正的根因是 api|旧链接已失效|链接已失效|复查结果",
}


@pytest.mark.parametrize(("language", "width"), [("en", 1280), ("zh", 360)])
def test_ask_judge_share_check_again_and_find(idle_service, tmp_path, language, width):
    ask, again, right, wrong, mark, share, revoke, all_runs, search, diagnose_now = LABELS[language].split("|")
    bad_time, queued, is_right, real_cause, revoked, dead, checked = SAYS[language].split("|")
    device = {"viewport": {"width": width, "height": 800}, "java_script_enabled": False}

    def press(label):
        page.get_by_text(label, exact=True).click()

    def shows(words, name, on=None):
        on = on or page
        on.get_by_text(words).locator("visible=true").first.wait_for(timeout=20_000)
        assert on.evaluate("document.documentElement.scrollWidth") <= width, name
        assert on.locator("html").get_attribute("lang").startswith(language)
        on.screenshot(path=tmp_path / f"{name}.png")

    settings = {"language": language, "timezone": "Asia/Shanghai"}
    with (
        idle_service(settings, alerts={"diagnoses_per_10_minutes": 1}) as service,
        listening(service) as url,
        chromium() as browser,
    ):
        page = browser.new_page(http_credentials={"username": "me", "password": TOKEN}, **device)
        stranger = browser.new_page(**device)
        send(service, alert("Slow", "web", at(0)), alert("Bounces", "mail", at(1)))
        page.goto(url)
        page.fill("#ask [name=text]", "<b>web</b> is slow")
        page.click("#ask summary")
        page.fill("#ask [name=start]", "soonish")
        press(ask)
        shows(bad_time, "bad-time")
        assert page.input_value("#ask [name=text]") == "<b>web</b> is slow"
        page.fill("#ask [name=start]", "2026-03-01 20:00")
        press(ask)
        shows(queued, "queued")
        work(service)

        press(right)  # the page reloads by itself
        shows(is_right, "right")
        press(wrong)
        page.fill("#wrong [name=entity]", "api")
        shows(mark, "wrong-form")
        press(mark)
        shows(real_cause, "wrong")

        press(share)
        stranger.goto(link := page.inner_text("#share code"))
        shows(real_cause, "shared", stranger)
        assert not stranger.locator("form").count()
        press(revoke)
        shows(revoked, "revoked")
        assert stranger.goto(page.inner_text("#share code")).ok and not stranger.goto(link).ok
        shows(dead, "dead-link", stranger)

        first = page.url.partition("?")[0]
        press(again)
        page.wait_for_url(lambda address: not address.startswith(first))
        work(service)
        shows(checked, "checked-again")

        press(all_runs)
        shows("Asia/Shanghai", "list")
        assert page.locator(".svc-run").count() == 3
        page.fill("[name=q]", "<b>web")
        page.click("#runs summary")
        page.select_option("#runs [name=feedback]", "wrong")
        press(search)
        page.wait_for_url(re.compile("feedback=wrong"))
        shows("<b>web</b> is slow", "search")
        assert page.locator(".svc-run").count() == 1

        page.goto(f"{url}/alerts")
        shows("Bounces: mail is slow", "capped")
        press(diagnose_now)
        shows(queued, "diagnosed-anyway")
        assert page.inner_text("h1") == "Bounces: mail is slow"
