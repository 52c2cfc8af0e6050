"""The closed word classes that the Korean rules read."""

from textseam.coreference.english import word_set
from textseam.coreference.profiles import Kind
from textseam.coreference.types import EntityType

NOUN_TAGS = word_set("NNG NNP NNB NR SL SH SN XPN XSN XR")

_PRONOUN_FORMS = {
    Kind.SPEAKER: "나 저 내 제 소인",
    Kind.WE: "우리 저희 우리들 저희들",
    Kind.YOU: "너 네 니 당신 자네 그대 너희 너희들 여러분 당신들",
    Kind.HE: "그 그이 그분 그놈 이분 저분",
    Kind.SHE: "그녀",
    Kind.IT: "그것 이것 그거 이거",
    Kind.THEY: "그들 이들 그녀들 저들 그것들 이것들",
    Kind.THIS: "이 여기 거기 저기",
    Kind.SELF: "자기 자신 본인 자신들 자기들",
}
PRONOUNS = {form: kind for kind, forms in _PRONOUN_FORMS.items() for form in forms.split()}
DEMONSTRATIVES = word_set("이 그 저 동 본 해당 이번 이런 그런")
FUSED_DEMONSTRATIVES = word_set("이날 그날 이때 그때 그해 이곳 그곳 동사 당사")

SURNAMES = word_set(
    """김 이 박 최 정 강 조 윤 장 임 한 오 서 신 권 황 안 송 류 유 전 홍 고 문 양 손 배 백 허 남 심 노 하 곽 성 차 주 우
    구 민 나 진 지 엄 채 원 천 방 공 현 함 변 염 여 추 도 소 석 선 설 마 길 연 위 표 명 기 반 라 왕 금 옥 육 인 맹 제 모
    탁 국 어 은 편 용 예 봉 경 남궁 황보 제갈 선우 독고 사공"""
)
HONORIFICS = word_set("씨 군 양 님 옹 여사")
# Matched at the end of a word, so 정책실장 counts as 실장.
TITLES = tuple(
    word_set(
        """대통령 총리 장관 차관 대표 회장 사장 이사 전무 상무 교수 박사 의원 감독 코치 선수 위원장 위원 청장 처장
        국장 과장 실장 원장 부장 팀장 차장 소장 단장 관장 총장 학장 교장 시장 군수 지사 교육감 행장 센터장 서장
        의장 총재 대변인 수석 비서관 보좌관 정책관 연구원 연구관 연구사 변호사 판사 검사 기자 작가 교사 선생 목사
        신부 스님 대사 후보 주석 국왕 간호사 의사 셰프 주무관 사무관 경감 경위 순경 대령 중령 대위 장군 사령관
        책임자 매니저 대리 ceo pd 예보관 담당관 심의관 조사관 협력관 기획관 감독관 분석관 소방관 서기관 학예사
        약사 회계사 세무사 평론가 아나운서 고문 간사 당선인 시인 화백 대장 함장 기장 선장 점장 이장 주임 교감
        소방장 경사 경정 총경 애널리스트 재판관 대법관 지휘자 디자이너 소방위 소방교 소방사 경장 소령 준장"""
    )
)
TITLE_PREFIXES = word_set("전 현 신임")

_HEAD_NOUNS = {
    EntityType.ORGANIZATION: """회사 기업 업체 그룹 은행 재단 협회 학회 위원회 연구소 대학교 대학 학교 병원 기관
        단체 정당 구단 팀 클럽 법인 조합 연맹 연합 센터 스타트업 제조사 항공사 방송사 신문사 계열사 자회사 부처
        밴드 동사 당사 노조 법원 공사 공단 출판사 증권사 보험사 제약사 건설사""",
    EntityType.LOCATION: "곳 지역 지방 도시 마을 나라 국가 섬 역 공원 땅 왕국 제국 공화국 반도 산맥 공항 광장",
    EntityType.TIME: "날 해 때 시기 당시 기간 시즌 시대",
    EntityType.EVENT: "대회 전투 전쟁 사건 사고 행사 경기 선거 축제 회담 올림픽 월드컵 박람회 혁명 포럼",
    EntityType.PERSON: "놈 양반 녀석 애 아이 친구 사람 남자 여자 남성 여성 인물 선수 배우 가수 작가",
}
HEAD_NOUN_TYPES = {noun: kind for kind, nouns in _HEAD_NOUNS.items() for noun in nouns.split()}
NAME_ENDINGS = frozenset(
    noun for noun, kind in HEAD_NOUN_TYPES.items() if kind is not EntityType.PERSON and len(noun) > 1
) - word_set(
    "회사 기업 업체 기관 단체 지역 지방 도시 나라 국가 시기 당시 기간 경기 행사 건설 부처 동사 당사"
) | word_set("리그 컵 왕조")
DESCRIBING_NOUNS = word_set("기업 업체 밴드 그룹 스타트업 제조사 자회사 계열사 배우 가수")
"""Nouns that say what the name after them is: 밴드 솔바람."""
DATE_UNITS = word_set("년 월 일 세기 년대")
# A name before one of these is still the thing referred to: 누리테크 측, 부산 출신, 올림픽 이후.
RELATIONAL_NOUNS = word_set(
    """측 관계자 출신 소속 태생 이후 이전 이래 당시 시절 전 후 사후 직후 직전 동안 내 외 등 및 간 중 때 일대 인근
    부근 근처 주변 최초 최대 최고 역시 또한 자체 현재 주가 직원 사이 앞 뒤 옆 안 밖 방향 쪽 초기 말기 무렵 경우 대신"""
)
ORGANIZATION_ENDINGS = tuple(
    word_set(
        """위원회 재단 협회 학회 연합회 중앙회 연구소 대학교 은행 증권 공단 감독원 진흥원 개발원 기술원 평가원 과학원
        관리원 정보원 안전처 경찰서 교육청 경찰청 검찰청 전자 식품 항공 건설 화학 제약 중공업 테크 바이오 그룹 물산
        홀딩스 엔터테인먼트 네트웍스 시스템즈 로보틱스 모빌리티"""
    )
)
COUNTRIES = word_set(
    """미국 중국 일본 러시아 영국 프랑스 독일 이탈리아 스페인 캐나다 호주 인도 브라질 멕시코 북한 대만 베트남 태국
    필리핀 인도네시아 말레이시아 싱가포르 이란 이라크 이스라엘 이집트 튀르키예 터키 우크라이나 폴란드 헝가리 체코
    네덜란드 벨기에 스위스 스웨덴 노르웨이 핀란드 덴마크 그리스 포르투갈 아르헨티나 칠레 뉴질랜드 사우디
    한국 대한민국 조선"""
)
