import evengraph as eg


def test_users_text_stays_text(make, tmp_path):
    result = eg.audit(make([(0, 1)], g=["<script>alert(1)</script>", "[red]", "\x1b[2J"]))
    assert "[red]" in str(result)
    assert "\x1b" not in str(result)
    result.save_report(tmp_path / "audit.html")
    for page in ((tmp_path / "audit.html").read_text(encoding="utf-8"), result._repr_html_()):
        assert "&lt;script&gt;alert(1)" in page
        assert "<script" not in page
