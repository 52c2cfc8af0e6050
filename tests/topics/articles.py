"""Invented texts for the topic sentence tests."""

EN_TITLE = "Harbour bridge reopens after flood repairs"
EN = [
    "The Alder harbour bridge reopened on Monday, eight months after a flood washed out two of its piers.",
    "Repairs to the bridge cost 14 million dollars and finished three weeks early.",
    "Engineers sank the new piers into bedrock so that a larger flood cannot move them.",
    "While the bridge was closed, drivers faced a detour of forty minutes around the harbour.",
    "A temporary ferry carried about two thousand commuters a day.",
    '"I am just glad to have my mornings back," said one of them.',
    "The council will sell the ferry at an auction in June.",
    "Cyclists get a separate lane on the seaward side.",
    "A brass band played at the ceremony despite the rain.",
]
KO_TITLE = "한울대교, 홍수 복구 마치고 8개월 만에 재개통"
KO = [
    "지난해 홍수로 교각 두 개가 무너졌던 한울대교가 복구 공사를 마치고 5일 다시 개통했다.",
    "복구 공사에는 180억 원이 들었으며 예정보다 3주 일찍 끝났다.",
    "시는 더 큰 홍수에도 견디도록 새 교각을 암반에 고정했다.",
    "한울대교가 막힌 동안 운전자들은 항구를 돌아 40분을 더 달려야 했다.",
    "임시 여객선은 하루 2천 명의 통근객을 실어 날랐다.",
    "시의회는 오는 6월 여객선을 경매로 팔 계획이다.",
    "바다 쪽에는 자전거 전용 도로가 새로 생겼다.",
    "개통식에서는 비가 오는 가운데 관악대가 연주했다.",
]
MEETING = [
    ("Ann", "Okay, um, good morning everyone, I think we can just go ahead and start now."),
    ("Bo", "Yeah."),
    ("Cy", "Um, yeah, sorry, I was, uh, you know, I was just a bit late there, I think."),
    ("Ann", "So the battery in the prototype scanner drains within four hours."),
    ("Bo", "Mm-hmm."),
    ("Cy", "The scanner display uses most of the battery, so we should dim the display."),
    ("Bo", "Yeah, yeah, I mean, that's, uh, that's kind of what I was going to say as well."),
    ("Ann", "Then we order a bigger battery and a dimmer display for the next scanner prototype."),
    ("Cy", "Okay."),
    ("Bo", "Right, well, um, I guess that's it then, so thanks, and see you all."),
]
