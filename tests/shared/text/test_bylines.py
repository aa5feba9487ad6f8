import pytest

from accessio.shared.text.names import invert_name, split_names

BYLINES = """
Ann Example, RN, MSN; Bo Sample, DrPH = Example, Ann, RN, MSN | Sample, Bo, DrPH
Ann Example, PhD, FNP-BC, CWOCN, Bo Sample, MA = Example, Ann, PhD, FNP-BC, CWOCN | Sample, Bo, MA
Ann Example, M.Sc., and Bo Sample, MD MPH = Example, Ann, M.Sc. | Sample, Bo, MD MPH
Example, Ann, RN; Sample, Bo, PharmD = Example, Ann, RN | Sample, Bo, PharmD
Example, MA, Sample, RN = Example, MA | Sample, RN
Anna Beispiel, Bo Muster u. a. = Beispiel, Anna | Muster, Bo
Beispiel, Anna [u.a.] = Beispiel, Anna
Beispiel, U. A. = Beispiel, U. A.
Ana Ejemplo y otros = Ejemplo, Ana
Иван Пример и др. = Пример, Иван
Ann Example1,2, Bo Samplé3,*, Cy Test12 = Example, Ann | Samplé, Bo | Test, Cy
Ann Example¹˒², Bo Sample⁴† = Example, Ann | Sample, Bo
Ann Example a,b, Bo Sample c = Example, Ann | Sample, Bo
Ann Example 1, 2 and Bo Sample 3 = Example, Ann | Sample, Bo
Ann Example (1), Bo Sample [2,3] = Example, Ann | Sample, Bo
Office of Region 9 = Office of Region 9
张三，李四，王五等 = 张三 | 李四 | 王五
山田 太郎、鈴木 花子 = 山田 太郎 | 鈴木 花子
山田, 太郎 = 山田, 太郎
アン・エグザンプル = アン・エグザンプル
김민수, 이영희 = 김민수 | 이영희
Ann Example，Bo Sample；Cy Test = Example, Ann | Sample, Bo | Test, Cy
أحمد مثال، سارة نموذج = مثال, أحمد | نموذج, سارة
Иван Пример и Анна Проба = Пример, Иван | Проба, Анна
An Voorbeeld en Bo van Proef = Voorbeeld, An | van Proef, Bo
Ana Exemplo e Rui Prova = Exemplo, Ana | Prova, Rui
Ana Maria Exemplo e Prova = Exemplo e Prova, Ana Maria
ANN EXAMPLE; AND BO SAMPLE = EXAMPLE, ANN | SAMPLE, BO
Ann Example / Bo Sample = Example, Ann | Sample, Bo
"""


@pytest.mark.parametrize("line", BYLINES.strip().splitlines())
def test_only_names_become_names(line):
    byline, names = line.split(" = ")
    assert [invert_name(name) for name in split_names(byline)] == names.split(" | ")
