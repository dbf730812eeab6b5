title: "Repeat the ixa-pipe-nerc evaluation with cluster_ner"
description: >-
  Trains on each set with local features, each kind of cluster and all of them stacked.
  docs/cluster-figures.md has the results, and says what `sets` and `corpus` must hold.
  The sets' terms allow measuring only: ship nothing that was trained on them.

vars:
  sets: "assets/sets"
  corpus: "assets/corpus"
  work: "work"
  english_vectors: "en_core_web_lg"
  spanish_vectors: "es_core_news_md"
  english_pieces: "FacebookAI/roberta-base"
  multilingual: "google-bert/bert-base-multilingual-cased"

workflows:
  all: [prepare, induce-english, induce-others, cluster-vectors, measure, speed]

commands:
  - name: prepare
    help: "Convert the sets to DocBin"
    script:
      - 'python ../../scripts/run_module.py prepare "${vars.sets}" "${vars.work}"'
    deps: ["prepare.py", "${vars.sets}"]
    outputs: ["${vars.work}/wikigold.spacy"]

  - name: induce-english
    help: "Brown and Clark clusters of 20M words, modern text first"
    script:
      - >-
        python ../../scripts/run_module.py timed clusters brown "${vars.corpus}/nonfiction.jsonl"
        "${vars.corpus}/reviews.jsonl" "${vars.corpus}/listings.jsonl"
        "${vars.corpus}/stories.jsonl" "${vars.corpus}/books.jsonl"
        --max-words 20000000 -o "${vars.work}/lexicons/en-brown.txt" --overwrite
      - >-
        python ../../scripts/run_module.py timed clusters clark "${vars.corpus}/nonfiction.jsonl"
        "${vars.corpus}/reviews.jsonl" "${vars.corpus}/listings.jsonl"
        "${vars.corpus}/stories.jsonl" "${vars.corpus}/books.jsonl"
        --max-words 20000000 -o "${vars.work}/lexicons/en-clark.txt" --overwrite
    deps: ["${vars.corpus}"]
    outputs: ["${vars.work}/lexicons/en-brown.txt", "${vars.work}/lexicons/en-clark.txt"]

  - name: induce-others
    help: "Clusters of the Spanish, Dutch and Basque training text"
    script:
      - >-
        python ../../scripts/run_module.py sense_ner clusters clark "${vars.work}/es-train.txt" --lang es --min-count 2
        -o "${vars.work}/lexicons/es-clark.txt" --overwrite
      - >-
        python ../../scripts/run_module.py sense_ner clusters clark "${vars.work}/nl-train.txt" --lang nl --min-count 2
        -o "${vars.work}/lexicons/nl-clark.txt" --overwrite
      - >-
        python ../../scripts/run_module.py sense_ner clusters clark "${vars.work}/eu-train.txt" --lang eu --min-count 2
        -o "${vars.work}/lexicons/eu-clark.txt" --overwrite
      - >-
        python ../../scripts/run_module.py sense_ner clusters brown "${vars.work}/eu-train.txt" --lang eu --min-count 2
        --classes 100 --max-capitals 1 -o "${vars.work}/lexicons/eu-brown.txt" --overwrite
      - >-
        python ../../scripts/run_module.py sense_ner clusters word2vec "${vars.work}/eu-train.txt" --lang eu --min-count 2
        --classes 100 -o "${vars.work}/lexicons/eu-skip-gram.txt" --overwrite
    deps: ["${vars.work}/es-train.txt", "${vars.work}/nl-train.txt", "${vars.work}/eu-train.txt"]
    outputs: ["${vars.work}/lexicons/eu-skip-gram.txt"]

  - name: cluster-vectors
    help: "k-means over published vectors. Needs huggingface_hub, and downloads 1.2 GB"
    script:
      - 'python ../../scripts/run_module.py kmeans "${vars.english_vectors}" "${vars.work}/lexicons/en-vectors" 100 400 1500'
      - 'python ../../scripts/run_module.py kmeans "${vars.spanish_vectors}" "${vars.work}/lexicons/es-vectors" 64 200 600 2000'
      - 'python ../../scripts/run_module.py piece_vectors "${vars.english_pieces}" "${vars.work}/roberta.bin"'
      - 'python ../../scripts/run_module.py kmeans "${vars.work}/roberta.bin" "${vars.work}/lexicons/roberta" 100 400 1000'
      - 'python ../../scripts/run_module.py piece_vectors "${vars.multilingual}" "${vars.work}/pieces.bin"'
      - 'python ../../scripts/run_module.py kmeans "${vars.work}/pieces.bin" "${vars.work}/lexicons/pieces" 400'
    deps: ["kmeans.py", "piece_vectors.py"]
    outputs: ["${vars.work}/lexicons/pieces-400.txt"]

  - name: measure
    help: "Train and score the 36 taggers. It resumes where it stopped"
    script:
      - 'python ../../scripts/run_module.py measure "${vars.sets}" "${vars.work}"'

  - name: speed
    help: "Time the English tagger with all lexicons against spaCy's ner"
    script:
      - 'python ../../scripts/run_module.py tagging_speed "${vars.work}/en-ours" "${vars.work}/en-test.spacy"'
