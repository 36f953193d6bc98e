FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 CROWDPLATFORM_DATA=/data

COPY requirements.txt /src/
RUN pip install -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src \
    && useradd --create-home --uid 1000 crowdplatform \
    && install -d -o crowdplatform -m 700 /data

USER crowdplatform
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["crowdplatform", "serve", "--host", "0.0.0.0"]
