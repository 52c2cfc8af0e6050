"""The closed word classes that the Korean rules read."""

import re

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
        밴드 악단 극단 합창단 야구단 축구단 대표팀 음반사 레이블
        동사 당사 노조 법원 공사 공단 출판사 증권사 보험사 제약사 건설사""",
    EntityType.LOCATION: """곳 지역 지방 도시 마을 나라 국가 섬 역 공원 땅 왕국 제국 공화국 반도 산맥 공항
        광장 항구 해협 해변 호수 폭포 사막 고원 대륙 열도 경기장 성당 궁전""",
    EntityType.TIME: "날 해 때 시기 당시 기간 시즌 시대",
    EntityType.EVENT: "대회 전투 전쟁 사건 사고 행사 경기 선거 축제 회담 올림픽 월드컵 박람회 혁명 포럼 내전 작전",
    EntityType.PERSON: "놈 양반 녀석 애 아이 친구 사람 남자 여자 남성 여성 인물 선수 배우 가수 작가",
}
HEAD_NOUN_TYPES = {noun: kind for kind, nouns in _HEAD_NOUNS.items() for noun in nouns.split()}
NAME_ENDINGS = frozenset(
    noun for noun, kind in HEAD_NOUN_TYPES.items() if kind is not EntityType.PERSON and len(noun) > 1
) - word_set(
    "회사 기업 업체 기관 단체 지역 지방 도시 나라 국가 시기 당시 기간 경기 행사 건설 부처 동사 당사"
) | word_set("리그 컵 왕조")
_DESCRIBING_NOUNS = {
    EntityType.ORGANIZATION: "기업 업체 밴드 그룹 걸그룹 악단 극단 스타트업 제조사 자회사 계열사 레이블",
    EntityType.LOCATION: "수도",
    EntityType.PERSON: """배우 가수 래퍼 화가 시인 소설가 작곡가 정치인 황제 아버지 어머니 부친 모친 아들 딸 남편 아내
        형 동생 대주교 교황 장남 차남 장녀 투수 포수 내야수 외야수 공격수 수비수 미드필더 골키퍼""",
    EntityType.OTHER: "영화 드라마 소설 만화 게임 앨범 음반 싱글 뮤지컬 오페라 애니메이션",
}
DESCRIBING_NOUNS = {noun: kind for kind, nouns in _DESCRIBING_NOUNS.items() for noun in nouns.split()}
"""Nouns that say what the name after them is: 밴드 솔바람."""
_CLASS_NOUNS = {
    EntityType.ORGANIZATION: "조직 기구 결사 부대 칼리지 제작사 방송국",
    EntityType.LOCATION: """시 군 주 현 구 면 읍 산 강 고개 자치체 자치구 소재지 중심지 내륙국 구역 사찰 건물 건축물
        철도역 전철역 환승역 기차역 미술관 박물관 도로 저수지""",
    EntityType.PERSON: """학자 정치가 운동가 사상가 음악가 건축가 사업가 예술가 연주자 지도자 교육자 기술자 창립자
        군인 언론인 기업인 방송인 법조인 관료 외교관 문신 무신 무장 장교 승려 군주 왕 왕비 황후 왕족 황족 귀족
        프로듀서 프로게이머 성우""",
    EntityType.EVENT: "지진 반란 분쟁 시위 참사 회의 시상식 영화제",
    EntityType.OTHER: """작품 노래 곡 책 역사서 시리즈 프로그램 소프트웨어 서비스 브랜드 제품 장치 도구 엔진 차량 자동차
        승용차 전동차 기관차 전차 전투기 미사일 소총 스마트폰 컴퓨터 요리 음식 음료 악기 언어 문자 통화 학문 이론 용어
        개념 기술 방식 물질 화합물 식물 동물 물고기 품종 질병 법률 행성 항성""",
}
CLASS_NOUN_TYPES = {
    **{noun: kind for noun, kind in HEAD_NOUN_TYPES.items() if kind is not EntityType.TIME and noun != "기관"},
    **{noun: kind for kind, nouns in _CLASS_NOUNS.items() for noun in nouns.split()},
    **DESCRIBING_NOUNS,
}
"""Nouns that a definition ends in: 솔바람은 악단이다."""
ALIAS_NOUNS = word_set("본명 애칭 별명 별칭 예명 필명 아명 아호 초명 세례명 호 자 약칭 일명")
WORK_NOUNS = word_set("작품 곡 노래 앨범 음반 싱글 영화 드라마 소설 책 만화 게임 시집 프로그램")
TITLE_BRACKETS = {"《": "》", "〈": "〉", "『": "』", "「": "」"}
DATE = re.compile(r"(?:기원전|음력)?(?:\d+(?:년대|년|월|일|세기))+")
DATE_UNITS = word_set("년 월 일 세기 년대")
# A name before one of these is still the thing referred to: 누리테크 측, 부산 출신, 올림픽 이후.
RELATIONAL_NOUNS = word_set(
    """측 관계자 출신 소속 태생 이후 이전 이래 당시 시절 전 후 사후 직후 직전 동안 내 외 등 및 간 중 때 일대 인근
    부근 근처 주변 최초 최대 최고 역시 또한 자체 현재 주가 직원 사이 앞 뒤 옆 안 밖 방향 쪽 초기 말기 무렵 경우 대신
    전역 전체 일부 근교 교외 시내 본토 내부 국내 북부 남부 동부 서부 중부 북쪽 남쪽 동쪽 서쪽 방면 연안 이외 가운데"""
)
# So is a name before one of these, which are verbs in all but form: 서울대 졸업 후.
ACTION_NOUNS = word_set(
    """입학 졸업 재학 중퇴 유학 입단 입사 입대 이적 복귀 은퇴 데뷔 가입 탈퇴 창단 창당 창립 설립 건국 출범 해체 폐지
    인수 합병 병합 통합 독립 우승 준우승 진출 출전 참가 참여 유치 개최 방문 이주 이전 출생 사망 암살 즉위 취임 사퇴
    침공 공격 정벌 정복 원정 탈환 점령 상륙 주둔 지배 패망 멸망 제작 출시 발매 발표 출연 수상 도입 지원 운영 관련"""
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


def type_of_ending(name: str) -> EntityType | None:
    """What its last two or three syllables make a name: 해원공항 is a place."""
    return HEAD_NOUN_TYPES.get(name[-3:]) or HEAD_NOUN_TYPES.get(name[-2:])
