title: "Train a tagger of sounds and smells"
description: >-
  `all` trains, scores and packages a pipeline from assets/ alone. `release` builds the shipped
  weights, and `paper` repeats Nakashole's experiments; these two need a corpus and labelled
  files. docs/training.md and docs/paper.md describe them.

# A command with a quoted argument runs through scripts/run_module.py, so that it works on Windows.
vars:
  # `all` fine-tunes the installed pipeline. "configs/default.cfg" starts from random weights.
  config: "configs/finetune.cfg"
  gpu: -1
  # A word2vec file or a spaCy pipeline, for `mix` and for a network with random weights.
  vectors: "en_sense_ner"
  steps: 2000
  patterns: "assets/patterns/wide.jsonl"
  votes: "assets/votes/model_votes.csv"
  # For `all`: raw text to harvest, on top of assets/phrases, and to label with the phrases.
  text: "assets/sentences/train.jsonl"
  # For `release` and `paper`: a directory of raw text, and one with {train,dev,test}.jsonl.
  corpus: "assets/external/corpus"
  corpus_base_url: "https://github.com"
  labelled: "assets/external/labelled"
  release_vectors: "en_core_web_lg"
  # The commit whose weights `release` starts from, or "none" for random ones, which need more steps.
  release_base: "5cee3e028cd6"
  release_steps: 6000

directories: ["assets", "configs", "corpus", "training", "metrics", "packages"]

workflows:
  all:
    - harvest
    - crowd
    - mix
    - convert
    - train
    - evaluate
    - package
  paper:
    - paper-harvest
    - crowd
    - paper-experiments
  release:
    - release-prepare
    - release-train
    - release-export

commands:
  - name: harvest
    help: "Collect the phrases that follow the patterns"
    script:
      - >-
        python scripts/run_module.py sense_ner harvest "${vars.text}" --patterns "${vars.patterns}"
        -o corpus/harvested.jsonl --overwrite
    deps: ["${vars.text}", "assets/patterns", "${vars.patterns}"]
    outputs: ["corpus/harvested.jsonl"]

  - name: crowd
    help: "Count the votes on phrases (the paper's Table 1)"
    script:
      - >-
        python scripts/run_module.py sense_ner crowd import "${vars.votes}" -o corpus/voted.jsonl
        --report metrics/votes.json --overwrite
    deps: ["${vars.votes}"]
    outputs: ["corpus/voted.jsonl", "metrics/votes.json"]

  - name: mix
    help: "Add harvested phrases that are like the accepted ones"
    script:
      - >-
        python scripts/run_module.py sense_ner mix assets/phrases/paper.jsonl corpus/harvested.jsonl
        --voted corpus/voted.jsonl --vectors "${vars.vectors}" -o corpus/mixed.jsonl --overwrite
    deps: ["assets/phrases/paper.jsonl", "corpus/harvested.jsonl", "corpus/voted.jsonl"]
    outputs: ["corpus/mixed.jsonl"]

  - name: convert
    help: "Convert the phrases and the labelled sentences to DocBin"
    script:
      - >-
        python scripts/run_module.py sense_ner convert assets/sentences/train.jsonl --phrases corpus/mixed.jsonl
        --patterns "${vars.patterns}" --corpus "${vars.text}" -o corpus/train.spacy --overwrite
      - "python -m sense_ner convert assets/sentences/dev.jsonl -o corpus/dev.spacy --overwrite"
      - "python -m sense_ner convert assets/sentences/test.jsonl -o corpus/test.spacy --overwrite"
    deps: ["assets/sentences", "${vars.patterns}", "corpus/mixed.jsonl", "${vars.text}"]
    outputs: ["corpus/train.spacy", "corpus/dev.spacy", "corpus/test.spacy"]

  - name: train
    help: "Train the window LSTM"
    script:
      - >-
        python scripts/run_module.py spacy train "${vars.config}" -o training/all --gpu-id ${vars.gpu}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
        --paths.vectors "${vars.vectors}" --training.max_steps ${vars.steps}
    deps: ["${vars.config}", "corpus/train.spacy", "corpus/dev.spacy"]
    outputs: ["training/all/model-best"]

  - name: evaluate
    help: "Score the trained pipeline on the test sentences"
    script:
      - >-
        python -m spacy evaluate training/all/model-best corpus/test.spacy --gpu-id ${vars.gpu}
        --per-component -o metrics/all.json
    deps: ["training/all/model-best", "corpus/test.spacy"]
    outputs: ["metrics/all.json"]

  - name: package
    help: "Build a wheel that holds the library and the trained pipeline"
    script:
      - "python scripts/build_wheel.py training/all/model-best metrics/all.json packages/all"
    deps: ["training/all/model-best", "metrics/all.json", "configs/meta.json", "setup.cfg"]
    outputs: ["packages/all"]

  - name: paper-harvest
    help: "Collect the phrases of the paper's two patterns from the corpus"
    script:
      - >-
        python scripts/run_module.py sense_ner harvest "${vars.corpus}" --patterns assets/patterns/paper.jsonl
        -o corpus/paper/harvested.jsonl --overwrite
    deps: ["${vars.corpus}", "assets/patterns/paper.jsonl"]
    outputs: ["corpus/paper/harvested.jsonl"]

  - name: paper-experiments
    help: "Draw Figures 2 and 3, and train the models of Table 3. It resumes if stopped"
    script:
      - >-
        python scripts/run_module.py benchmarks.paper "${vars.corpus}" --patterns assets/patterns/paper.jsonl
        --harvested corpus/paper/harvested.jsonl --voted corpus/voted.jsonl
        --labelled "${vars.labelled}/test.jsonl" --vectors "${vars.vectors}" -o metrics/paper
    deps:
      - "configs/paper"
      - "corpus/paper/harvested.jsonl"
      - "corpus/voted.jsonl"
      - "${vars.labelled}/test.jsonl"
    outputs: ["metrics/paper/results.md", "metrics/paper/figure2.png", "metrics/paper/figure3.png"]

  - name: release-corpus
    help: "Download the corpus from its source repositories (optional; needs git, resumes if stopped)"
    script:
      - 'python scripts/run_module.py scripts.build_corpus "${vars.corpus}" --base-url "${vars.corpus_base_url}"'
    deps: ["assets/corpus"]
    outputs: ["${vars.corpus}"]

  - name: release-vectors
    help: "Make new word vectors, for --vars.vectors corpus/release/vectors.bin (optional)"
    script:
      - 'python scripts/run_module.py sense_ner vectors train "${vars.corpus}" -o corpus/release/corpus-vectors.bin --overwrite'
      - >-
        python scripts/run_module.py sense_ner vectors merge corpus/release/corpus-vectors.bin
        "${vars.release_vectors}" -o corpus/release/vectors.bin --overwrite
    deps: ["${vars.corpus}"]
    outputs: ["corpus/release/vectors.bin"]

  - name: release-prepare
    help: "Encode the labelled sentences, and sample running text for the sentence filter"
    script:
      - 'python scripts/run_module.py scripts.release.prepare labels "${vars.corpus}" "${vars.labelled}" corpus/release'
      - 'python scripts/run_module.py scripts.release.prepare sample "${vars.corpus}" "${vars.labelled}" corpus/release/sample'
    deps:
      - "${vars.corpus}"
      - "assets/sentences"
      - "assets/negation/frames.json"
      - "assets/corpus_labels.jsonl"
      - "assets/domain_labels.jsonl"
    outputs: ["corpus/release/labelled.npz", "corpus/release/sample"]

  - name: release-train
    help: "Train the weights that ship. It resumes if stopped"
    script:
      - >-
        python scripts/run_module.py scripts.release.train tagger corpus/release configs/release.cfg
        training/release/tagger --vectors "${vars.vectors}" --base "${vars.release_base}"
        --steps ${vars.release_steps}
      - "python -m scripts.release.train filter corpus/release training/release/tagger training/release/model"
    deps: ["configs/release.cfg", "corpus/release/labelled.npz", "corpus/release/sample"]
    outputs: ["training/release/model"]

  - name: release-export
    help: "Score those weights on the written test sentences, and put them in en_sense_ner/"
    script:
      - "python -m sense_ner convert assets/sentences/test.jsonl -o corpus/release/test.spacy --overwrite"
      - >-
        python -m spacy evaluate training/release/model corpus/release/test.spacy
        --per-component -o metrics/release.json
      - >-
        python scripts/export_pipeline.py training/release/model metrics/release.json
        en_sense_ner/pipeline --sources configs/sources.json
    deps: ["training/release/model", "configs/meta.json", "configs/sources.json"]
    outputs: ["metrics/release.json", "en_sense_ner/pipeline"]
