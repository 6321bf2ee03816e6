class Vetogate < Formula
  desc "Checkpoint between an AI agent and whatever cannot be undone"
  homepage "@HOMEPAGE@"
  version "@VERSION@"
  license "Apache-2.0"

@DOWNLOADS@
  def install
    prefix.install "bin", "share"
  end

  test do
    assert_match "git.push", shell_output("#{bin}/vetogate explain 'git push origin main'", 3)
  end
end
