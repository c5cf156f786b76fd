"""What the .NET SDK says in each of its languages. `#` stands for a number."""

import re
from collections.abc import Iterable

from closeout.domain.record import Record


class Words(Record, frozen=True):
    failed_totals: str
    """How VSTest's line of totals begins if a test failed."""
    run_failed: str
    run_aborted: str
    total: str
    passed: str
    failed: str
    """These three are the lines of totals under a verbose logger."""
    build_failed: str
    errors: str

    @property
    def failed_test(self) -> str:
        """The word before a failed test's name."""
        return self.failed_totals.partition("!")[0]


LANGUAGES = (
    Words("Failed!  - Failed:", "Test Run Failed.", "Test Run Aborted.", "Total tests: #",
          "Passed: #", "Failed: #", "Build FAILED.", "# Error(s)"),
    Words("失败!  - 失败:", "测试运行失败。", "测试运行已中止。", "测试总数: #", "通过数: #",
          "失败数: #", "生成失败。", "# 个错误"),
    Words("失敗!  - 失敗:", "測試回合失敗。", "測試回合已中止。", "測試數總計: #", "通過: #",
          "失敗: #", "建置失敗。", "# 個錯誤"),
    Words("失敗!   -失敗:", "テストの実行に失敗しました。", "テスト実行が中止されました。",
          "テストの合計数: #", "成功: #", "失敗: #", "ビルドに失敗しました。", "# エラー"),
    Words("실패!  - 실패:", "테스트 실행이 실패했습니다.", "테스트 실행이 중단되었습니다.",
          "총 테스트 수: #", "통과: #", "실패: #", "빌드하지 못했습니다.", "오류 #개"),
    Words("Fehler!      : Fehler:", "Fehler beim Testlauf.", "Testlauf abgebrochen.",
          "Gesamtzahl Tests: #", "Bestanden: #", "Nicht bestanden: #", "Fehler beim Buildvorgang.",
          "# Fehler"),
    Words("Échoué!  - échec\xa0:", "Échec de la série de tests.", "Série de tests abandonnée.",
          "Nombre total de tests\xa0: #", "Réussi(s)\xa0: #", "Non réussi(s)\xa0: #",
          "ÉCHEC de la build.", "# Erreur(s)"),
    Words("Con error! - Con error:", "No se pudo ejecutar la serie de pruebas.",
          "Serie de pruebas anulada.", "Pruebas totales: #", "Correcto: #", "Incorrecto: #",
          "ERROR al compilar.", "# Errores"),
    Words("Non superato! - Non superati:", "L'esecuzione dei test non è riuscita.",
          "Esecuzione dei test interrotta.", "Totale test: #", "Superati: #", "Non superati: #",
          "Compilazione NON RIUSCITA.", "Errori: #"),
    Words("Com falha! – Com falha:", "Falha na Execução de Teste.", "Execução de Teste Anulada.",
          "Total de testes: #", "Aprovados: #", "Com falha: #", "FALHA da compilação.",
          "# Erro(s)"),
    Words("Не пройден!: не пройдено", "Сбой тестового запуска.", "Тестовый запуск прерван.",
          "Всего тестов: #", "Пройдено: #", "Не пройдено: #", "Ошибка сборки.", "Ошибок: #"),
    Words("Niepowodzenie! — niepowodzenie:", "Przebieg testu nie powiódł się.",
          "Przebieg testu został przerwany.", "Łączna liczba testów: #", "Zakończone pomyślnie: #",
          "Zakończone niepowodzeniem: #", "Kompilacja NIE POWIODŁA SIĘ.", "Liczba błędów: #"),
    Words("Neúspěšné!  - Neúspěšné:", "Testovací běh nebyl úspěšný.", "Testovací běh se přerušil.",
          "Celkový počet testů: #", "Úspěšné: #", "Neúspěšné: #", "Sestavení SE NEZDAŘILO.",
          "Počet chyb: #"),
    Words("Başarısız! - Başarısız:", "Test Çalıştırması Başarısız.",
          "Test Çalıştırması Durduruldu.", "Toplam test sayısı: #", "Geçti: #", "Başarısız: #",
          "Oluşturma BAŞARISIZ OLDU.", "# Hata"),
)  # fmt: skip


def pattern(phrases: Iterable[str]) -> str:
    """For any of these."""
    return "(?:" + "|".join(re.escape(each).replace(r"\#", r"\d+") for each in phrases) + ")"


def literals(phrases: Iterable[str]) -> list[str]:
    """A piece of each that holds no number."""
    return [max(each.split("#"), key=len) for each in phrases]
